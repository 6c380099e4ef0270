package lessmore.dataflow.solver

import lessmore.dataflow.graph.*

/** Rules out taint that a value's type cannot have. Without this, code that takes any object would mix all taint. */
private[dataflow] final class TypeFilter(types: ValueTypes):

  def isCompatible(value: Vertex, taint: Taint): Boolean =
    if value.isImmutable then
      val isObject = taint.path.hasField || taint.path.isHidden || taint.path.isEmpty && getClass(taint.content).exists(
        _.isProjectType
      )
      val isParsedNumber = value.isNumber && taint.content.isFromText && (!types(
        value.typeName
      ).isCodePoint || value.hasDeclaredType && !taint.content.isPlain)
      !isObject && !isParsedNumber && !taint.isBackward && taint.isPresentAt(value.moment)
    else if value eq value.body.closure then isOwnClosure(value.body, taint)
    else value.typeName.isEmpty || fitsType(value, types(value.typeName), taint)

  /** The taint with what the type of a compatible value tells about it. */
  def refineTaint(value: Vertex, taint: Taint): Taint =
    if value.isImmutable then
      val content = if value.isNumber && !taint.content.isFromText then Content.Number else Content.Text
      if taint.path.isEmpty && (taint.content eq content) then taint else Taint(taint.path.empty, content)
    else if (taint.path.flattened ne taint.path) && types(value.typeName).isUniversal then
      refineTaint(value, taint.copy(path = taint.path.flattened, depth = taint.depth.min(taint.path.flattened.length)))
    else
      taint.content match
        case Content.Whole(None, isParsed, scope) if taint.path.isEmpty =>
          val valueType = types(value.typeName)
          if !valueType.isEnforced || valueType.isUniversal || scope == ClassScope.NoClasses && !valueType.isProjectType
          then taint
          else taint.copy(content = Content.Whole(Some(valueType), isParsed, scope))
        case Content.Whole(Some(known), isParsed, scope)
            if taint.path.isEmpty && types(value.typeName).narrows(known) =>
          taint.copy(content = Content.Whole(Some(types(value.typeName)), isParsed, scope))
        // Keeping each type apart in each nested container would multiply the facts.
        case Content.Whole(Some(_), _, _) if taint.path.labels.count(!_.isField) > 1 =>
          taint.copy(content = taint.content.derived)
        case _ => taint

  private def isOwnClosure(body: MethodFlowGraph, taint: Taint): Boolean = taint.path.labels match
    case Label.Captured(_, function) :: _ => function.contains(body.node)
    case _                                => true

  private def isInScope(valueType: ValueType, scope: ClassScope): Boolean = scope match
    case ClassScope.All       => true
    case ClassScope.NoHubs    => !valueType.isHeavy
    case ClassScope.NoClasses => !valueType.isProjectType || !valueType.isEnforced || valueType.isException

  private def getClass(content: Content): Option[ValueType] = content match
    case Content.Whole(valueType, _, _) => valueType
    case _                              => None

  /** A model may be wrong by one level of containers. That shows in the types of expressions, but not in casts. */
  private def fitsType(value: Vertex, valueType: ValueType, taint: Taint): Boolean =
    def mayBeContainer = valueType.isStandard || valueType.isArray
    taint.path.labels match
      case Nil =>
        taint.content match
          case Content.Whole(Some(tainted), isParsed, scope) if !tainted.isProjectType && valueType.isProjectType =>
            isInScope(valueType, scope) && (!isParsed || valueType.isException) && valueType.mayBeInstanceOf(tainted)
          case Content.Whole(tainted, _, scope) =>
            isInScope(valueType, scope) && tainted.forall(_.mayBeInstanceOf(valueType))
          case _ => valueType.mayBePlain || mayBeContainer && (value.port.isDefined || !value.hasDeclaredType)
      case (_: Label.Field) :: _ =>
        taint.path.owner.get.mayBeInstanceOf(valueType) || mayBeContainer && isModelResult(value)
      case (_: Label.Captured) :: _ => !valueType.isClass
      case head :: _ =>
        valueType.mayHaveElements || !head.isElement && head != Label.MapKey && !head.isInstanceOf[Label.Thrown]

  private def isModelResult(value: Vertex): Boolean =
    !value.hasDeclaredType && value.identity.node.isEmpty && value.identity.resultOf.isEmpty

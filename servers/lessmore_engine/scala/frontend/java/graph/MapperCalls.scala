package lessmore.frontend.java.graph

import com.github.javaparser.ast.body.{MethodDeclaration, Parameter}
import com.github.javaparser.ast.expr.*
import lessmore.frontend.java.graph.SqlTemplates.{AnyElement, PropertyPath}
import lessmore.frontend.java.syntax.*
import lessmore.frontend.java.types.*

import scala.jdk.OptionConverters.*

/** Finds the values that a call of a MyBatis mapper substitutes into SQL. */
private final class MapperCalls(typer: Typer, descriptors: Descriptors):
  import MapperCalls.*

  private val constants = AnnotationConstants(typer)

  /** Each result is an argument of `call`, or a generated expression that reads a property of one. */
  def findSubstitutedValues(call: MethodCallExpr): Seq[Expression] =
    val arguments     = call.getArguments.all
    val mapperMethods = typer.target(call).candidates.map(_.method).filter(_.modifiers("ABSTRACT"))
    val mapperValues =
      for
        method <- mapperMethods
        case declaration: MethodDeclaration <- method.node.toSeq
        path             <- listStatements(call, method, declaration).flatMap(SqlTemplates.findSubstitutions).distinct
        (argument, rest) <- bindPath(path, declaration.getParameters.all.zip(arguments))
      yield readProperty(call, argument, rest)
    val sessionValues =
      if !SessionMethods(call.getNameAsString) || arguments.sizeIs < 2 then Nil
      else
        for
          identifier <- constants.fold(arguments.head).toSeq
          path <- descriptors.statements.getOrElse(identifier.toString, Nil).flatMap(SqlTemplates.findSubstitutions)
          (argument, rest) <- bindToOnlyArgument(path, arguments(1))
        yield readProperty(call, argument, rest)
    mapperValues ++ sessionValues

  /** The namespace is the name of the mapper, or of the supertype that declares the method. */
  private def listStatements(call: MethodCallExpr, method: MethodInfo, declaration: MethodDeclaration): Seq[String] =
    val namespaces = Seq(typer.target(call).receiver.name, method.owner.fullName).distinct
    val annotated  = declaration.getAnnotations.all.filter(use => StatementAnnotations(use.getName.getIdentifier))
    namespaces.flatMap(name => descriptors.statements.getOrElse(s"$name.${method.name}", Nil)) ++ annotated.map(
      readValue
    )

  private def readValue(annotation: AnnotationExpr): String =
    val values = annotation match
      case single: SingleMemberAnnotationExpr => Seq(single.getMemberValue)
      case normal: NormalAnnotationExpr => normal.getPairs.all.filter(_.getNameAsString == "value").map(_.getValue)
      case _                            => Nil
    val parts = values.flatMap(value => value.toArrayInitializerExpr.toScala.fold(Seq(value))(_.getValues.all))
    parts.flatMap(constants.fold(_)).mkString(" ")

  /** Returns the argument that the start of `path` names, with the rest of `path`. */
  private def bindPath(path: PropertyPath, bindings: Seq[(Parameter, Expression)]): Seq[(Expression, PropertyPath)] =
    val values = bindings.filterNot((parameter, _) => ControlParameterTypes.matches(parameter.getType.toString))
    val named = values.zipWithIndex.collect:
      case ((parameter, argument), index)
          if Set(findAlias(parameter).getOrElse(parameter.identifier), s"param${index + 1}", s"arg$index")(path.head) =>
        argument -> path.tail
    values match
      case Seq((parameter, argument)) if findAlias(parameter).isEmpty =>
        bindToOnlyArgument(path, argument).fold(named)(Seq(_))
      case _ if path.head == WholeParameter && path.tail.nonEmpty => bindPath(path.tail, bindings)
      case _                                                      => named

  /** A lone argument needs no name. A name that is none of its properties is a variable of the configuration. */
  private def bindToOnlyArgument(path: PropertyPath, argument: Expression): Option[(Expression, PropertyPath)] =
    val argumentType = typer.typeOf(argument)
    if path.head != WholeParameter && findAccessor(argumentType, path.head).nonEmpty then Some(argument -> path)
    else
      val isBean = argumentType.isFullyKnown && argumentType.classes.head.info.isInstanceOf[SourceClass]
      Option.when(path.head == WholeParameter || !isBean)(argument -> path.tail)

  private def findAlias(parameter: Parameter): Option[String] =
    parameter.getAnnotations.all.find(_.getName.getIdentifier == "Param").map(readValue)

  /** Follows `path` as far as types are known. Only a variable can be read again without side effects. */
  private def readProperty(call: MethodCallExpr, argument: Expression, path: PropertyPath): Expression =
    def follow(holder: Expression, rest: PropertyPath): Expression =
      rest.headOption.flatMap(findAccessor(typer.typeOf(holder), _)).fold(holder): accessor =>
        val property = Parser.expression(s"$holder.$accessor").generatedBy(call)
        property.setParentNode(call)
        follow(property, rest.tail)
    if argument.isNameExpr then follow(argument, path) else argument

  private def findAccessor(holder: Ty, property: String): Option[String] =
    def isA(typeName: String)  = holder.isA(Jdk.named(typeName).info)
    val projectClasses         = holder.lineage.map(_.info).filter(_.isInstanceOf[SourceClass])
    def isGetter(name: String) = projectClasses.exists(_.declaredMethods(name).exists(_.parameters.isEmpty))
    if property == AnyElement then Option.when(isA("java.lang.Iterable"))("iterator().next()")
    else if isA("java.util.Map") then Some(s"get(\"$property\")")
    else
      Seq(s"get${property.capitalize}", s"is${property.capitalize}", property).find(isGetter).map(_ + "()").orElse:
        Option.when(projectClasses.exists(_.declaredField(property).nonEmpty))(property)

private object MapperCalls:
  val StatementAnnotations = Set("Select", "Insert", "Update", "Delete")
  val SessionMethods =
    Set("select", "selectOne", "selectList", "selectMap", "selectCursor", "insert", "update", "delete")
  val ControlParameterTypes = """(.*\.)?(RowBounds|ResultHandler)(<.*)?""".r
  val WholeParameter        = "_parameter"

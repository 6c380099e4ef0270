package lessmore.frontend.java.types

import com.github.javaparser.ast.Node
import com.github.javaparser.ast.body.{Parameter, VariableDeclarator}
import com.github.javaparser.ast.expr.*
import com.github.javaparser.ast.stmt.ForEachStmt
import lessmore.frontend.java.syntax.*

import scala.jdk.OptionConverters.*

/** Narrows down what a value of unknown type can be. A library does not know the project's classes, so its methods
  * give one back only if they were told of it: `mapper.read(text, Order.class)`, or `find` on a `Repository<Order>`.
  */
private trait Suspects:
  this: Typer =>

  private val found = nodeMap[Option[Set[ClassInfo]]]

  /** The project's classes that a value may be or hold. If there is no telling, there is no set. */
  def suspects(value: Expression): Option[Set[ClassInfo]] = memoised(found, value, Some(Set.empty)):
    val traced = unenclosed(value) match
      case call: MethodCallExpr if typeOf(call).hasUnknownPart =>
        val receiver = call.getScope.toScala.fold(mentionedIn(target(call).receiver, call))(suspects)
        receiver.map: classes =>
          val results = classes.flatMap(_.overloads(call.getNameAsString)).map(_.head.method.result)
          classes ++ results.flatMap(_.projectClasses) ++ argumentsOf(call).flatMap(passedIn)
      case _ if !typeOf(value).hasUnknownPart => Some(Set.empty[ClassInfo])
      case access: FieldAccessExpr            => suspects(access.getScope)
      case element: ArrayAccessExpr           => suspects(element.getName)
      case other                              => sourceOf(other).flatMap(suspects)
    traced.zip(mentionedIn(typeOf(value), value)).map(_ ++ _)

  private def passedIn(argument: Expression): Set[ClassInfo] = argument match
    case lambda: LambdaExpr             => results(lambda).flatMap(passedIn).toSet
    case reference: MethodReferenceExpr => passedIn(reference.getScope) ++ resultOf(reference).projectClasses
    case _                              => suspects(argument).getOrElse(Set.empty)

  /** Where a variable whose type is left to inference gets its value. */
  private def sourceOf(name: Expression): Option[Expression] = meaning(name) match
    case Meaning.Local(variable: VariableDeclarator) =>
      variable.parent.parent match
        case loop: ForEachStmt => Some(loop.getIterable)
        case _                 => variable.getInitializer.toScala
    case Meaning.Local(parameter: Parameter) =>
      Some(parameter.parent.parent).collect { case call: MethodCallExpr => call.getScope.toScala }.flatten
    case _ => None

  private def mentionedIn(typ: Ty, at: Node): Option[Set[ClassInfo]] = typ.erased match
    case ClassType(missing: LibraryClass, _) if project.importsAt(at).mayBeOwn(missing) => None
    case _                                                                              => Some(typ.projectClasses)

package lessmore.dataflow.guards

import io.shiftleft.codepropertygraph.generated.nodes.{AstNode, Expression}
import lessmore.dataflow.guards.AbstractValue.{Gap, limitTexts}

/** Interprets the operations that build or rewrite a text. */
private trait Texts:
  self: Interpreter =>

  /** Observes the text before each part that has a node. */
  protected def concatenate(parts: Seq[(Option[AstNode], AbstractValue)]): AbstractValue =
    val values = parts.map(part => state.resolve(part._2))
    val texts = parts.map(_._1).lazyZip(values).foldLeft(Seq("")):
      case (prefixes, (node, value)) =>
        node.foreach(observePrefix(_, prefixes))
        limitTexts(prefixes.flatMap(prefix => value.texts.map(prefix + _)))
    val knowledges = values.map(state.getKnowledge)
    if values.forall(_.text.nonEmpty) then getConstant(values.flatMap(_.text).mkString)
    else if knowledges.forall(_.isLiteral) then AbstractValue(Knowledge.Literal, texts = texts)
    else
      val masks =
        values.lazyZip(knowledges).map((value, known) => value.text.fold(known.commonMask)(vocabulary.getSubstringMask))
      val suffix    = if texts.forall(isSeparatorTerminated) then separatorSuffix else Knowledge.Unknown
      val knowledge = Knowledge.of(masks.foldLeft(vocabulary.substringMask)(_ & _)) & suffix
      memoize((values, knowledge))(AbstractValue(knowledge, texts = texts, shape = Shape.Joined(values)))

  /** `value` after an unknown text has been appended to it. */
  protected def appendGap(value: AbstractValue): AbstractValue =
    AbstractValue(texts = value.texts.map(text => text.stripSuffix(Gap) + Gap))

  /** `placeholder` matches the fields of `template` that take the next argument. Others start like its first character. */
  protected def format(
      template: AbstractValue,
      arguments: Seq[(Expression, AbstractValue)],
      placeholder: String
  ): AbstractValue =
    val marker = placeholder.stripPrefix("\\").head
    template.text.map(_.split(placeholder, -1).toSeq) match
      case Some(pieces) if pieces.size == arguments.size + 1 && !pieces.exists(_.contains(marker)) =>
        val constants = pieces.map(piece => None -> getConstant(piece))
        concatenate(constants.head +: arguments.lazyZip(constants.tail).flatMap:
          case ((node, value), constant) => Seq(Some(node) -> value, constant)
        )
      case _ => AbstractValue()

  /** The result of replacing every occurrence of the substrings for which `isReplaced` holds. */
  protected def replace(
      subject: AbstractValue,
      isReplaced: String => Boolean,
      replacement: AbstractValue
  ): AbstractValue =
    replacement.text.fold(AbstractValue()): text =>
      // Removing "../" from "....//" leaves "../", so only runs of one character are sure to disappear.
      val removed = vocabulary.select:
        case Property.Lacks(substring) => substring.distinct.length == 1 && isReplaced(substring)
      val kept   = vocabulary.keepCharacters(state.getKnowledge(subject) & removed) & removed
      val absent = Knowledge.of(kept.commonMask & vocabulary.restrictCharacters(text.contains(_)).commonMask)
      AbstractValue(if text == "''" && isReplaced("'") then absent & vocabulary.getNamed("sql_quotes_doubled")
      else absent)

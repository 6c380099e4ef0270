package lessmore.frontend.java.syntax

import com.github.javaparser.ast.body.*
import com.github.javaparser.ast.CompilationUnit

/** Adds the members that Lombok would. Running delombok instead would move the lines of everything else. */
private object Lombok:
  private val Loggers = Map(
    "Slf4j" -> "org.slf4j.Logger",
    "XSlf4j" -> "org.slf4j.ext.XLogger",
    "Log" -> "java.util.logging.Logger",
    "Log4j" -> "org.apache.log4j.Logger",
    "Log4j2" -> "org.apache.logging.log4j.Logger",
    "CommonsLog" -> "org.apache.commons.logging.Log",
    "JBossLog" -> "org.jboss.logging.Logger",
    "Flogger" -> "com.google.common.flogger.FluentLogger"
  )

  def expand(unit: CompilationUnit): Unit =
    for case owner: TypeDeclaration[?] <- classNodes(unit) do
      adjustModifiers(owner)
      for (name, typ) <- Loggers if owner.lombok(name).nonEmpty do
        owner.generate(s"private static final $typ log;", owner)
      owner.fields.filterNot(_.isGenerated).foreach(addAccessors(owner, _))
      addConstructors(owner)
      addToString(owner)
      LombokBuilders.addTo(owner)

  private def adjustModifiers(owner: TypeDeclaration[?]): Unit =
    val isValue = owner.lombok("Value").nonEmpty
    if owner.lombok("UtilityClass").nonEmpty then owner.body.all.foreach(Modifiers.add(_, "STATIC"))
    if isValue && owner.lombok("NonFinal").isEmpty then Modifiers.add(owner, "FINAL")
    for defaults <- owner.lombok("Value", "FieldDefaults"); field <- owner.instanceFields.map(_.parent) do
      val access = defaults.access("level", if isValue then "PRIVATE" else "NONE").filter(_.nonEmpty)
      if (isValue || defaults.flag("makeFinal")) && field.lombok("NonFinal").isEmpty then Modifiers.add(field, "FINAL")
      if Modifiers.access(field).isEmpty && field.lombok("PackagePrivate").isEmpty then
        access.foreach(keyword => Modifiers.add(field, keyword.toUpperCase))

  private def addAccessors(owner: TypeDeclaration[?], field: VariableDeclarator): Unit =
    val isStatic            = Modifiers.isStatic(field)
    val style               = field.parent.lombok("Accessors").orElse(owner.lombok("Accessors"))
    val isFluent            = style.exists(_.flag("fluent"))
    val chains              = !isStatic && style.flatMap(_.text("chain")).fold(isFluent)(_ == "true")
    val (typ, name, holder) = (field.getType, field.getNameAsString, if isStatic then owner.getName else "this")
    val isFlag              = typ.asString == "boolean"
    val prefixes            = style.toSeq.flatMap(_.texts("prefix"))
    val stem     = prefixes.find(name.startsWith).fold(name)(prefix => decapitalised(name.stripPrefix(prefix)))
    val property = if isFlag && stem.matches("is\\p{Lu}.*") then stem.drop(2) else stem.capitalize

    def add(annotations: String*)(result: String, method: String, parameter: String, body: => String): Unit =
      val asked = field.parent.lombok(annotations.head).orElse(owner.lombok(annotations*).filterNot(_ => isStatic))
      for access <- asked.flatMap(_.access("value")) if !owner.declares(method, parameter.take(1).length) do
        owner.generate(s"$access ${if isStatic then "static" else ""} $result $method($parameter) { $body }", field)

    val getter = if isFluent then stem else (if isFlag then "is" else "get") + property
    add("Getter", "Data", "Value")(typ.toString, getter, "", s"return $holder.$name;")
    if !Modifiers.of(field)("FINAL") then
      val (result, ending) = if chains then (owner.ownType, "return this;") else ("void", "")
      val setter           = if isFluent then stem else s"set$property"
      add("Setter", "Data")(result, setter, s"$typ $name", s"$holder.$name = $name; $ending")
    def copied = owner.settableFields.map(other => if other eq field then name else s"this.${other.getName}")
    def copy   = s"return new ${owner.ownType}(${copied.mkString(", ")});"
    add("With")(owner.ownType, s"with$property", s"$typ $name", copy)

  private def addConstructors(owner: TypeDeclaration[?]): Unit =
    val required = owner.instanceFields.filter: field =>
      field.getInitializer.isEmpty && (Modifiers.of(field)("FINAL") || field.parent.lombok("NonNull").nonEmpty)
    def add(annotation: String, fields: Seq[VariableDeclarator], defaultAccess: String = "PUBLIC"): Unit =
      for asked <- owner.lombok(annotation); access <- asked.access("access", defaultAccess) do
        val factory    = asked.text("staticName").orElse(asked.text("staticConstructor"))
        val parameters = fields.map(field => s"${field.getType} ${field.getName}").mkString(", ")
        val body       = fields.map(field => s"this.${field.getName} = ${field.getName};").mkString(" ")
        val visibility = if factory.nonEmpty || owner.isEnumDeclaration then "private" else access
        owner.generate(s"$visibility ${owner.getName}($parameters) { $body }", owner)
        for name <- factory do
          val creation = s"new ${owner.ownType}(${fields.map(_.getName).mkString(", ")})"
          val header   = s"$access static ${owner.generics} ${owner.ownType} $name($parameters)"
          owner.generate(s"$header { return $creation; }", owner)
    add("NoArgsConstructor", Nil)
    add("RequiredArgsConstructor", required)
    add("AllArgsConstructor", owner.settableFields)
    if owner.constructors.isEmpty then add("Builder", owner.settableFields, "PACKAGE")
    if owner.constructors.isEmpty && owner.lombok("SuperBuilder").isEmpty then
      if owner.lombok("Value").nonEmpty then add("Value", owner.settableFields) else add("Data", required)

  private def addToString(owner: TypeDeclaration[?]): Unit =
    for asked <- owner.lombok("ToString", "Data", "Value") if !owner.declares("toString", 0) do
      val shown = owner.instanceFields.filter: field =>
        val name = field.getNameAsString
        if asked.flag("onlyExplicitlyIncluded") then field.parent.lombok("ToString.Include").nonEmpty
        else if asked.texts("of").nonEmpty then asked.texts("of").contains(name)
        else field.parent.lombok("ToString.Exclude").isEmpty && !asked.texts("exclude").contains(name)
      val parts = Option.when(asked.flag("callSuper"))("super.toString()") ++ shown.map("this." + _.getName)
      val text  = (Seq(s"\"${owner.getName}\"") ++ parts).mkString(" + ")
      owner.generate(s"public String toString() { return $text; }", owner)

  private def decapitalised(name: String): String = name.take(1).toLowerCase + name.drop(1)

package lessmore.stock

import java.net.URI
import java.nio.file.{FileSystems, Files, Path}
import java.util.zip.{Deflater, ZipEntry, ZipOutputStream}
import scala.jdk.CollectionConverters.*
import scala.util.Using

/** Writes the running JDK's classes to a jar, for the stock frontend, which finds none in a runtime without `jmods`. */
object JdkTypes:
  private val Packages = Set("java", "javax", "org")

  def main(args: Array[String]): Unit =
    val modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules")
    val output  = java.io.BufferedOutputStream(Files.newOutputStream(Path.of(args(0))))
    Using.resources(Files.walk(modules), ZipOutputStream(output)): (files, jar) =>
      jar.setLevel(Deflater.BEST_SPEED)
      for file <- files.iterator.asScala if file.toString.endsWith(".class") do
        val entry = file.subpath(2, file.getNameCount) // beneath /modules/<module>
        if Packages(entry.getName(0).toString) then
          jar.putNextEntry(ZipEntry(entry.toString))
          Files.copy(file, jar)

package lessmore.frontend.common

import io.shiftleft.codepropertygraph.cpgloading.CpgLoader

/** Completes a copy of a graph that the user built with any Joern frontend. The layers that it has are left alone. */
object Prebuilt extends Importer:
  protected def parse(request: Request, progress: Progress): Parsed =
    val cpg = CpgLoader.load(request.source, request.output)
    Parsed(cpg, unparsed = Nil, stockLayers(cpg))

package lessmore.dataflow.solver

import lessmore.dataflow.graph.Program
import lessmore.dataflow.pointsto.{Dispatcher, EntryPoints}

/** All that the solver looks up about a program. None of it depends on a query, and each part caches its results. */
private[dataflow] final class ProgramModel(val program: Program):
  val types: ValueTypes            = ValueTypes(program)
  val heap: HeapAbstraction        = HeapAbstraction(program, types)
  val typeFilter: TypeFilter       = TypeFilter(types)
  val flowFunctions: FlowFunctions = FlowFunctions(program.hierarchy, heap)
  val entryPoints: EntryPoints     = EntryPoints(program)
  val dispatcher: Dispatcher       = Dispatcher(program, entryPoints)
  val sharedFields: SharedFields   = SharedFields(program, entryPoints)
  val returns: ReturnSites         = ReturnSites(program, dispatcher, types)

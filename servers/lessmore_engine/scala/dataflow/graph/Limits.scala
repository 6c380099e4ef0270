package lessmore.dataflow.graph

/** The abstraction under which the solver terminates. Each limit is a rule about the program, so no answer depends on
  * the query's other sources, on earlier queries or on time. docs/flows.md lists what each one costs.
  */
object Limits:
  /** The labels of an access path, and the instance fields among them. A deeper part is not followed. */
  val MaxAccessPathLength = 5
  val MaxFieldsInPath     = 3

  /** The closures in an access path, one within the other. */
  val MaxFunctionsInPath = 2

  /** The labels of an access path in a language without enforced types, where no type rules a path out. */
  val MaxUntypedPathLength = 3

  /** Elements at this constant index and above are not kept apart. */
  val MaxConstantIndex = 16

  /** A method that passes a parameter on as a map's key is analysed once for each constant that it is called with. */
  val MaxKeyWrapperLines = 60
  val MaxKeyWrapperDepth = 2
  val MaxKeysPerWrapper  = 256

  /** A class is heavy if its fields times the expressions of its type exceed this, and a hub if it also has many fields. */
  val MaxClassWeight = 8_000
  val MinHubFields   = 10

  /** The same product for a nested path, multiplied by the alternatives at each level. Above it, the path is merged or dropped. */
  val MaxPathWeight = 30_000

  /** Where a field's class is unknown or not enforced: the product of the numbers of accesses to a path's fields. */
  val MaxUntypedPathWeight = 100

  /** The alternatives assumed behind a field whose type is a library's. */
  val OpenFieldWeight = 16

  /** Each step that loses track of the object or the call has a cost, and a flow's steps may add up to this. */
  val MaxSharingCost = 5
  val MergedStepCost = 1
  val SharedStepCost = 4

  /** A static container or an exception with at most this many reads or callers costs `MergedStepCost`. */
  val MaxCheapReaders = 4

  /** A call with more targets is megamorphic. */
  val MaxCallTargets = 8

  /** An earlier call is not searched for the aliases that it creates if it has more targets, or the write is deeper. */
  val MaxAliasTargets    = 2
  val MaxAliasPathLength = 3

  /** The methods that an exception can leave before it is caught. */
  val MaxThrowDepth = 3

  /** The writes to an object that has more uses in one method are not ordered against its reads. */
  val MaxOrderedUses = 24

  /** The values searched for the origins of a receiver or function, before it counts as unknown. */
  val MaxOriginSearchSize = 1_000

  /** The classes and functions that a call can make known to its callee. */
  val MaxBoundOrigins = 4

  /** The calls between the read of a shared field and the method in which its object is shared. */
  val MaxReaderDepth = 4

  /** A class with more callback methods is taken for a callback only where it is created. */
  val MaxCallbacks = 2

  /** A larger fact graph is discarded before the next query. This bounds memory, and affects no answer. */
  val MaxCachedFacts = 6_000_000

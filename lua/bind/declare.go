package bind

// Module declares a Lua global that is built on first use.
type Module struct {
	Name      string
	Doc       string
	Example   string
	Functions []Function
	Members   []Member
	Classes   []AnyClass

	// InLua takes the module's table from stdlib/NAME.lua. The Functions without a Run, and the
	// Members without a Value, then describe what that file defines.
	InLua bool

	// Global makes each function a global of its own, like print. Name then only titles the manual's page.
	Global bool
}

// Function declares a function of a module.
type Function struct {
	Name    string
	Doc     string  // the first sentence is the summary
	Example string  // Lua that runs as it stands, in an empty folder
	Params  []Param // by position
	Options []Param // by name, in one table after the Params
	Returns *Kind   // nil for nothing; see Tuple for several values
	Run     func(c *Call) (any, error)
}

// Param declares a parameter, an option or a field of a record.
// Parameters are required unless marked otherwise; options and fields are optional unless marked otherwise.
type Param struct {
	Name     string
	Kind     *Kind
	Doc      string
	Unit     string // shown in the docs; a Duration needs none
	Default  any    // as a user would give it: 1, "5y", true
	Optional bool   // a parameter that may be left out although it has no Default
	Required bool   // an option or field that must be given
	// Variadic makes the last parameter take all further arguments (at least one, unless it is Optional),
	// and an option or field take the table's unnamed items. Read it with List.
	Variadic bool
}

// Member declares a value in a module that is not a function.
type Member struct {
	Name    string
	Kind    *Kind
	Doc     string
	Example string
	Value   func(c *Call) (any, error) // called once for each Lua state, when the module loads; see Require
}

// Class declares how Go values of type T appear in Lua. It is found by that type, so modules need
// not import each other. T may be an interface; a class for the exact type is preferred.
// Reading a name that the class does not know is an error, and so is any assignment.
type Class[T any] struct {
	Name    string // as in "frame.Frame". Saved values carry it, so it never changes
	Noun    string // for messages, as in "a frame"; made from Name if empty
	Doc     string
	Example string
	Fields  []Field[T]
	Methods []Method[T]
	// Operators are named "+", "-", "*", "/", "..", "<", "<=", "==" or "()". The left operand is the T.
	// Without "==", two handles are equal if their Go values are.
	Operators []Method[T]

	Len func(self T) (int, error) // serves #x
	// Index serves x[i+1]. Where Len answers, Lua gets nil outside it, and Index is not asked.
	Index func(c *Call, self T, i int) (any, error)
	Item  *Kind // what Index gives, for the docs

	// Lookup serves names that are not declared, such as columns, and numeric keys (as text) if there is no
	// Index. The value may be an error, which is raised.
	Lookup func(self T, name string) (value any, found bool)
	Names  func(self T) []string // what Lookup knows, for completion and nearest names
	Entry  *Kind                 // what Lookup gives, for the docs
	Keyed  bool                  // what Lookup knows is all that the value holds, so pairs walks it

	// Columns lists the names that Tab offers inside a string argument of a call that involves the value.
	Columns func(self T) []string

	String func(self T) string           // serves tostring; the value's String method if nil
	Render func(self T, s Screen) string // how the prompt shows it; as String if nil

	// Encode and Decode save and ship a value. If nil, its MarshalBinary and UnmarshalBinary serve.
	Encode func(self T) ([]byte, error)
	Decode func(data []byte) (T, error)
}

// Screen describes the terminal that a value is drawn on.
type Screen struct {
	Width, Height int
	Color         bool
}

// Field declares a read-only field. Exactly one of Number, Get and Read is set.
type Field[T any] struct {
	Name string
	Kind *Kind // for the docs; a Number needs none
	Doc  string
	Unit string

	Number func(self T) float64               // the fastest. NaN reads as nil
	Get    func(self T) any                   // may give an error, which is raised
	Read   func(c *Call, self T) (any, error) // where the context or the state is needed
}

// Method declares a method. Its Call is reused, so a closure that outlives Run must not read arguments from it.
type Method[T any] struct {
	Name    string
	Doc     string
	Example string
	Params  []Param
	Options []Param
	Returns *Kind
	Run     func(c *Call, self T) (any, error)
}

// Results are several return values.
type Results []any

// Ordered becomes a table whose keys keep this order. Nil values are left out.
type Ordered []Pair

// Pair is one key and value of an Ordered table.
type Pair struct {
	Name  string
	Value any
}

// Iterator becomes the function that drives a `for ... in` loop. It gives nil at the end.
type Iterator func() (any, error)

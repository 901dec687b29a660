package vm

import (
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Chunk is compiled source. It is immutable, and any state may run it.
type Chunk struct {
	Name, Source string

	// Protos holds the chunk's functions in source order; the first is the chunk
	// itself. Compiling the same source again gives the same indices.
	Protos []*lua.FunctionProto
}

// origin rides along as a prototype's last constant, and so lives as long as it.
type origin struct {
	chunk *Chunk
	index int
}

// Compile compiles source. A syntax error is an [*Error].
func Compile(source, name string) (*Chunk, error) {
	tree, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		var syntax *parse.Error
		return nil, &Error{Message: err.Error(), Incomplete: errors.As(err, &syntax) && syntax.Pos.Line == parse.EOF}
	}
	main, err := lua.Compile(tree, name)
	if err != nil {
		return nil, &Error{Message: err.Error()}
	}
	chunk := &Chunk{Name: name, Source: source}
	chunk.adopt(main)
	return chunk, nil
}

func (c *Chunk) adopt(proto *lua.FunctionProto) {
	proto.Constants = append(proto.Constants, &lua.LUserData{Value: origin{c, len(c.Protos)}})
	c.Protos = append(c.Protos, proto)
	for _, inner := range proto.FunctionPrototypes {
		c.adopt(inner)
	}
}

// ChunkOf returns the chunk that proto was compiled in and its index in Protos.
// These two identify a function's code; its Constants hold more than literals.
func ChunkOf(proto *lua.FunctionProto) (chunk *Chunk, index int, ok bool) {
	if proto == nil || len(proto.Constants) == 0 {
		return nil, 0, false
	}
	tag, ok := proto.Constants[len(proto.Constants)-1].(*lua.LUserData)
	if !ok {
		return nil, 0, false
	}
	from, ok := tag.Value.(origin)
	return from.chunk, from.index, ok
}

// Load compiles source into a function of this state.
func (s *State) Load(source, name string) (*lua.LFunction, error) {
	chunk, err := Compile(source, name)
	if err != nil {
		return nil, err
	}
	return s.L.NewFunctionFromProto(chunk.Protos[0]), nil
}

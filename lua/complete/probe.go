package complete

import (
	"slices"

	"patina/lua/bind"
	"patina/lua/lexer"
)

// probe reads the structure of unfinished code: what encloses a token, and what is expected there.
type probe struct {
	*Completer
	tokens []lexer.Token
	// parent holds, for each token and for the end, the bracket or block that it stands in, or -1.
	// A closing token stands in the one that it closes.
	parent []int
	steps  int
}

// mostSteps bounds the work on absurdly nested code.
const mostSteps = 2000

func newProbe(c *Completer, tokens []lexer.Token) *probe {
	p := &probe{Completer: c, tokens: tokens, parent: make([]int, len(tokens)+1)}
	open := -1
	for i, token := range tokens {
		p.parent[i] = open
		switch {
		case token.Opens():
			open = i
		case token.Closes() && open >= 0:
			open = p.parent[open]
		}
	}
	p.parent[len(tokens)] = open
	return p
}

func (p *probe) at(i int) lexer.Token {
	if i < 0 || i >= len(p.tokens) {
		return lexer.Token{}
	}
	return p.tokens[i]
}

func (p *probe) enclosing(i int) int {
	if i < 0 {
		return -1
	}
	return p.parent[i]
}

func (p *probe) exhausted() bool {
	p.steps++
	return p.steps > mostSteps
}

// chainStart finds the first token of the expression such as a.b:c(d)[1] that ends before token end.
// It gives end if there is none.
func (p *probe) chainStart(end int) int {
	for i := end; ; {
		switch last := p.at(i - 1); {
		case last.Kind == lexer.Name && p.at(i-2).Is(".", ":"):
			i -= 2
		case last.Kind == lexer.Name:
			return i - 1
		case last.Kind == lexer.String:
			i--
		case last.Is(")", "}", "]") && p.parent[i-1] >= 0:
			i = p.parent[i-1]
		default:
			return end
		}
	}
}

// expectedAt lists the kinds that the value starting at a token may have, with alternatives spelt out.
func (p *probe) expectedAt(at int) []*bind.Kind {
	open := p.enclosing(at)
	switch {
	case p.exhausted():
		return nil
	case p.chainStart(at) < at: // f"text" or f{table}
		return argumentKinds(p.subjectBefore(at).function, 0)
	case p.at(open).Is("(") && p.at(at-1).Is("(", ","):
		return argumentKinds(p.subjectBefore(open).function, p.commas(open, at))
	case p.at(open).Is("{") && p.at(at-1).Is("="):
		return entryKinds(p.expectedAt(open), p.at(at-2).Text)
	case p.at(open).Is("{") && p.at(at-1).Is("{", ",", ";"):
		return entryKinds(p.expectedAt(open), "")
	}
	return nil
}

func (p *probe) commas(open, end int) int {
	count := 0
	for i := open + 1; i < end; i++ {
		if p.parent[i] == open && p.at(i).Is(",") {
			count++
		}
	}
	return count
}

func argumentKinds(f *bind.Function, position int) []*bind.Kind {
	if f == nil {
		return nil
	}
	var kinds []*bind.Kind
	needed := 0
	for i, param := range f.Params {
		if i == position || i < position && param.Variadic {
			kinds = alternatives(param.Kind)
		}
		if param.IsNeeded() {
			needed = i + 1
		}
	}
	if len(f.Options) > 0 && position >= needed {
		kinds = append(kinds, bind.Record(f.Options...))
	}
	return kinds
}

// entryKinds gives the kinds of a table's entry by its key, which is "" for an item of its list.
func entryKinds(tables []*bind.Kind, key string) []*bind.Kind {
	var kinds []*bind.Kind
	for _, table := range tables {
		if table.Element != nil && table.IsList() == (key == "") {
			kinds = append(kinds, alternatives(table.Element)...)
		}
		for _, field := range table.Fields {
			if field.Name == key || field.Variadic && key == "" {
				kinds = append(kinds, alternatives(field.Kind)...)
			}
		}
	}
	return kinds
}

func alternatives(kind *bind.Kind) []*bind.Kind {
	switch {
	case kind == nil:
		return nil
	case kind.Parts != nil:
		return alternatives(kind.Parts[0])
	case kind.Alternatives == nil:
		return []*bind.Kind{kind}
	}
	var kinds []*bind.Kind
	for _, alternative := range kind.Alternatives {
		kinds = slices.Concat(kinds, alternatives(alternative))
	}
	return kinds
}

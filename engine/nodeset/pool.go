package nodeset

// A Pool is a set that changes in place. Only the runs near a change are looked at. Its zero value is empty.
type Pool struct {
	nodes, scratch Set
}

// Set returns the nodes in the pool. The result is valid until the next change.
func (p *Pool) Set() Set { return p.nodes }

// Reset makes the pool hold just the given nodes.
func (p *Pool) Reset(nodes Set) { p.nodes = append(p.nodes[:0], nodes...) }

// Add puts nodes into the pool.
func (p *Pool) Add(nodes Set) {
	if len(nodes) > 0 {
		from, to := p.near(nodes)
		p.replace(from, to, Union(p.scratch, p.nodes[from:to], nodes))
	}
}

// Remove takes nodes out of the pool.
func (p *Pool) Remove(nodes Set) {
	switch last := len(nodes) - 1; {
	case last < 0:
	case p.nodes.beginsWith(nodes):
		if p.nodes[last].Lo = nodes[last].Hi; p.nodes[last].Lo == p.nodes[last].Hi {
			last++
		}
		p.nodes = p.nodes[:copy(p.nodes, p.nodes[last:])]
	default:
		from, to := p.near(nodes)
		p.replace(from, to, Difference(p.scratch, p.nodes[from:to], nodes))
	}
}

// near returns bounds on the pool's runs that could overlap or touch the given nodes.
func (p *Pool) near(nodes Set) (from, to int) {
	const few = 6 // quicker to merge than to search
	if len(p.nodes) <= few {
		return 0, len(p.nodes)
	}
	from = p.nodes.firstEndingAfter(nodes[0].Lo - 1)
	to = from + p.nodes[from:].firstEndingAfter(nodes[len(nodes)-1].Hi) + 1
	return from, min(to, len(p.nodes))
}

func (p *Pool) replace(from, to int, runs Set) {
	if from == 0 && to == len(p.nodes) {
		p.nodes, p.scratch = runs, p.nodes
		return
	}
	tail := p.nodes[to:]
	if growth := len(runs) - (to - from); growth > 0 {
		p.nodes = append(p.nodes, runs[:growth]...)
	} else {
		p.nodes = p.nodes[:len(p.nodes)+growth]
	}
	copy(p.nodes[from+len(runs):], tail)
	copy(p.nodes[from:], runs)
	p.scratch = runs
}

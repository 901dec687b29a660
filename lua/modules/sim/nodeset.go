package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/aging"
	"patina/engine/machine"
	"patina/engine/nodeset"
	"patina/engine/suggest"
	"patina/engine/units"
	"patina/lua/bind"
)

// A nodeSet is a copy of some nodes, which a script may keep.
type nodeSet struct {
	session *session
	nodes   nodeset.Set
	listed  []int32        // in node order, as of when it was first indexed
	fewRuns [3]nodeset.Run // room for the usual case, which spares an allocation
}

func (s *session) nodeSet(nodes nodeset.Set) *nodeSet {
	set := &nodeSet{session: s}
	set.nodes = append(set.fewRuns[:0], nodes...)
	return set
}

var (
	nodeKind  = bind.Of[*node]()
	nodesKind = bind.Either(nodeSetKind, bind.ListOf(nodeKind))
)

// ownNodes converts a value of nodesKind.
func (s *session) ownNodes(value any) (nodeset.Set, error) {
	foreign := func() error { return errors.New("the nodes belong to another simulation") }
	if set, ok := value.(*nodeSet); ok {
		if set.session != s {
			return nil, foreign()
		}
		return set.nodes, nil
	}
	var ranks []int32
	for _, n := range bind.Items[*node](value) {
		if n.session != s {
			return nil, foreign()
		}
		ranks = append(ranks, n.rank())
	}
	return nodeset.Of(nil, ranks), nil
}

// inOrder lists the nodes. A cached frequency is asked once for all sets with the same mix of groups, so it sees
// them group by group.
func (set *nodeSet) inOrder() []int32 {
	if s := set.session; set.listed == nil {
		set.listed = s.List(set.nodes)
		if s.cachedByMix() {
			slices.SortStableFunc(set.listed, func(a, b int32) int { return cmp.Compare(s.Layout().Group(a), s.Layout().Group(b)) })
		}
	}
	return set.listed
}

func operator(name, doc string, combine func(dst, a, b nodeset.Set) nodeset.Set) bind.Method[*nodeSet] {
	return bind.Method[*nodeSet]{
		Name: name, Doc: doc, Params: []bind.Param{{Name: "other", Kind: nodesKind, Doc: "A node set, or a list of nodes."}}, Returns: nodeSetKind,
		Run: func(c *bind.Call, set *nodeSet) (any, error) {
			other, err := set.session.ownNodes(c.Value("other"))
			return &nodeSet{session: set.session, nodes: combine(nil, set.nodes, other)}, err
		},
	}
}

var nodeSetClass = &bind.Class[*nodeSet]{
	Name: "sim.NodeSet",
	Doc:  "Some nodes of a simulation. It never changes, and may be kept. `#nodes` counts them, and `nodes[i]` is the i-th in node order.",
	Len:  func(set *nodeSet) (int, error) { return int(set.nodes.Len()), nil },
	Item: nodeKind,
	Index: func(_ *bind.Call, set *nodeSet, i int) (any, error) {
		return set.session.node(set.inOrder()[i]), nil
	},
	Operators: []bind.Method[*nodeSet]{
		operator("+", "The nodes that are in either.", nodeset.Union),
		operator("-", "The nodes that are not in the other.", nodeset.Difference),
		operator("*", "The nodes that are in both.", nodeset.Intersection),
		{
			Name: "==", Doc: "Whether both hold the same nodes.", Returns: bind.Bool,
			Params: []bind.Param{{Name: "other", Kind: nodeSetKind, Doc: "A node set."}},
			Run: func(c *bind.Call, set *nodeSet) (any, error) {
				other := bind.Get[*nodeSet](c, "other")
				return set.session == other.session && slices.Equal(set.nodes, other.nodes), nil
			},
		},
	},
	Methods: slices.Concat(statistics, []bind.Method[*nodeSet]{{
		Name: "first", Doc: "Gives the first n in node order, or all if there are fewer.", Returns: nodeSetKind,
		Params: []bind.Param{{Name: "n", Kind: bind.Natural, Doc: "How many."}},
		Run: func(c *bind.Call, set *nodeSet) (any, error) {
			s := set.session
			return s.nodeSet(s.First(nil, set.nodes, int32(min(c.Int("n"), machine.MaxNodes)))), s.changing("the order of the nodes")
		},
	}, {
		Name: "group", Doc: "Gives the nodes of one group.", Returns: nodeSetKind,
		Params: []bind.Param{{Name: "group", Kind: bind.Either(bind.Count, bind.String), Doc: "Its number or its name."}},
		Run: func(c *bind.Call, set *nodeSet) (any, error) {
			group, err := set.session.findGroup(c.Value("group"))
			return set.inGroup(group), err
		},
	}, {
		Name: "groups", Doc: "Gives a node set for each group that has nodes in this one, in the machine's order of groups.",
		Returns: bind.ListOf(nodeSetKind),
		Run: func(_ *bind.Call, set *nodeSet) (any, error) {
			sets := []*nodeSet{}
			for _, part := range set.session.Layout().Parts(nil, set.nodes) {
				sets = append(sets, set.inGroup(part.Group))
			}
			return sets, nil
		},
	}, {
		Name: "models", Doc: "Gives the aging models of the groups, and how many nodes each has, as `aging.parallel_frequency` takes them.",
		Returns: bind.Tuple(bind.ListOf(bind.Of[*aging.Model]()), bind.ListOf(bind.Integer)),
		Run:     func(_ *bind.Call, set *nodeSet) (any, error) { return set.models() },
	}, {
		Name: "list", Doc: "Gives the nodes as a list, in node order.", Returns: bind.ListOf(nodeKind),
		Run: func(c *bind.Call, set *nodeSet) (any, error) {
			ranks := set.inOrder()
			list := c.L.CreateTable(len(ranks), 0)
			for _, rank := range ranks {
				list.Append(set.session.node(rank))
			}
			return list, nil
		},
	}, {
		Name: "where", Doc: "Gives the nodes that a function accepts.", Returns: nodeSetKind,
		Params: []bind.Param{{Name: "keep", Kind: bind.Func.Typed("fun(node: sim.Node): any"), Doc: "Is given each node."}},
		Run:    func(c *bind.Call, set *nodeSet) (any, error) { return set.where(c.Func("keep")) },
	}, {
		Name: "contains", Doc: "Says whether a node is in the set.", Returns: bind.Bool,
		Params: []bind.Param{{Name: "node", Kind: nodeKind, Doc: "The node."}},
		Run: func(c *bind.Call, set *nodeSet) (any, error) {
			n := bind.Get[*node](c, "node")
			return n.session == set.session && set.nodes.Contains(n.rank()), set.session.changing("single nodes")
		},
	}}),
}

func (set *nodeSet) String() string {
	const longest = 60
	ids := set.session.Layout().IDs(set.nodes).String()
	if len(ids) > longest {
		ids = ids[:longest] + "..."
	}
	return fmt.Sprintf("%s {%s}", units.Plural(int(set.nodes.Len()), "node"), ids)
}

func (set *nodeSet) inGroup(group int32) *nodeSet {
	return &nodeSet{session: set.session, nodes: set.session.Layout().InGroup(nil, set.nodes, group)}
}

func (s *session) findGroup(key any) (int32, error) {
	groups := s.machine.Groups()
	if number, ok := key.(int); ok {
		if number > len(groups) {
			return 0, fmt.Errorf("there is no group %d: the machine has %d", number, len(groups))
		}
		return int32(number - 1), nil
	}
	var names []string
	for g := range groups {
		if names = append(names, groups[g].Name); key == groups[g].Name {
			return int32(g), nil
		}
	}
	return 0, suggest.Unknown("group", key.(string), names)
}

func (set *nodeSet) models() (any, error) {
	models, counts := []*aging.Model{}, []int{}
	for _, part := range set.session.Layout().Parts(nil, set.nodes) {
		group := &set.session.machine.Groups()[part.Group]
		if group.Aging == nil {
			return nil, fmt.Errorf("group %s has no aging model", group.Name)
		}
		models, counts = append(models, group.Aging), append(counts, int(part.Nodes))
	}
	return bind.Results{models, counts}, nil
}

func (set *nodeSet) where(keep bind.Callback) (any, error) {
	ranks := set.inOrder()
	var kept []int32
	var err error
	for i := 0; i < len(ranks) && err == nil; i++ {
		var verdict lua.LValue
		if verdict, err = keep.Call(set.session.node(ranks[i])); err == nil && lua.LVAsBool(verdict) {
			kept = append(kept, ranks[i])
		}
	}
	return &nodeSet{session: set.session, nodes: nodeset.Of(nil, kept)}, err
}

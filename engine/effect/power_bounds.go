package effect

import (
	"cmp"
	"math"
	"slices"
)

// A Floor lists groups by the least that one of their nodes can add to the machine's draw under an app, lowest first.
type Floor []groupFloor

type groupFloor struct {
	group, nodes int
	watts        float64
}

// Floors returns each app's floor at a frequency or above. If anyCap is false, that is at the caps that are fixed.
func (p *Power) Floors(frequency float64, anyCap bool) []Floor {
	floors := make([]Floor, len(p.apps.Names))
	for app := range floors {
		for g := range p.groups {
			l, group := &p.loads[app*len(p.groups)+g], &p.groups[g]
			watts := l.fixed.watts
			if anyCap && l.profile != nil {
				watts = group.HostPower + float64(group.Devices)*l.profile.LeastPower()
			}
			watts = max(0, watts-group.IdlePower) * p.factorAt(frequency) * p.machine.PUE()
			floors[app] = append(floors[app], groupFloor{g, group.Nodes, watts})
		}
		slices.SortFunc(floors[app], func(a, b groupFloor) int { return cmp.Compare(a.watts, b.watts) })
	}
	return floors
}

// Watts returns the least that so many nodes add. They are taken from the groups that are open, or from all if that is nil.
func (f Floor) Watts(nodes int, open []bool) float64 {
	var watts float64
	for i := 0; i < len(f) && nodes > 0; i++ {
		if open == nil || open[f[i].group] {
			taken := min(nodes, f[i].nodes)
			watts, nodes = watts+float64(taken)*f[i].watts, nodes-taken
		}
	}
	return watts
}

// FastestPace returns the most that a cap multiplies any job's speed by. Noisy measurements put it above 1.
func (p *Power) FastestPace() float64 {
	if p.rule != nil {
		return math.Inf(1)
	}
	var fastest float64
	for i := range p.loads {
		fastest = max(fastest, p.loads[i].fixed.pace)
	}
	return fastest
}

// HasProfile reports whether an app has a profile on any group.
func (p *Power) HasProfile(app int) bool {
	for g := range p.groups {
		if p.loads[app*len(p.groups)+g].profile != nil {
			return true
		}
	}
	return false
}

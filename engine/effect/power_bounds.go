package effect

import "math"

// LeastWatts returns, for each app, the least that one of its nodes can add to the machine's draw at a frequency or
// above. If anyCap is false, that is at the caps that are fixed.
func (p *Power) LeastWatts(frequency float64, anyCap bool) []float64 {
	least := make([]float64, len(p.apps.Names))
	for app := range least {
		least[app] = math.Inf(1)
		for g := range p.groups {
			l, group := &p.loads[app*len(p.groups)+g], &p.groups[g]
			watts := l.fixed.watts
			if anyCap && l.profile != nil {
				watts = group.HostPower + float64(group.Devices)*l.profile.LeastPower()
			}
			least[app] = min(least[app], max(0, watts-group.IdlePower)*p.factorAt(frequency)*p.machine.PUE())
		}
	}
	return least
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

package power

import "sort"

// A menu lists the caps of one profile that are worth their power under one aim.
type menu struct {
	points        []point
	watts, values []float64 // both rising

	// The ladder that a job climbs: step k leads from option rungs[k] to rungs[k+1]. Slopes never rise.
	rungs  []int
	slopes []float64
}

type menuKey struct {
	aim    Aim
	points int // of the front
}

// frontWithin returns the part of the front that draws at most watts.
func (p *Profile) frontWithin(watts float64) []point {
	front := p.front()
	return front[:sort.Search(len(front), func(i int) bool { return !(front[i].power <= watts*(1+rounding)) })]
}

// menu returns the options that draw at most watts, or nil if there are none.
func (p *Profile) menu(aim Aim, watts float64) *menu {
	front := p.frontWithin(watts)
	if len(front) == 0 {
		return nil
	}
	key := menuKey{aim, len(front)}
	if known, ok := p.menus.Load(key); ok {
		return known.(*menu)
	}
	n := len(front)
	m := &menu{make([]point, 0, n), make([]float64, 0, n), make([]float64, 0, n), make([]int, 0, n), make([]float64, 0, n)}
	for _, at := range front {
		value := p.topTime / at.time
		if aim == LeastEnergy {
			value = -at.energy()
		}
		if len(m.values) == 0 || value > m.values[len(m.values)-1] {
			m.points, m.watts, m.values = append(m.points, at), append(m.watts, at.power), append(m.values, value)
		}
	}
	if aim == Fair {
		m.climbSlowestFirst()
	} else {
		m.climbHull()
	}
	p.menus.Store(key, m)
	return m
}

// climbSlowestFirst makes every option a rung, and a step the more urgent the slower the job is before it.
func (m *menu) climbSlowestFirst() {
	for option, speed := range m.values {
		m.rungs, m.slopes = append(m.rungs, option), append(m.slopes, 1/speed)
	}
	m.slopes = m.slopes[:len(m.slopes)-1]
}

// climbHull keeps the options on the upper concave hull, where each further watt buys less than the one before.
func (m *menu) climbHull() {
	m.rungs = append(m.rungs, 0)
	for option := 1; option < len(m.values); option++ {
		for {
			steps := len(m.slopes)
			from := m.rungs[steps]
			slope := (m.values[option] - m.values[from]) / (m.watts[option] - m.watts[from])
			if steps == 0 || slope <= m.slopes[steps-1] {
				m.rungs, m.slopes = append(m.rungs, option), append(m.slopes, slope)
				break
			}
			m.rungs, m.slopes = m.rungs[:steps], m.slopes[:steps-1]
		}
	}
}

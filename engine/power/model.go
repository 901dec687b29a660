package power

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/lapack/lapack64"
)

// A sweep is one app's measurements, arranged by cap. A single cap is a grid whose only GPU cap is 0.
type sweep struct {
	rows             []measurement
	cpuCaps, gpuCaps []float64 // distinct, ascending
	cells            [][]int   // the rows at each pair of caps, CPU cap first
}

func newSweep(rows []measurement) (sweep, error) {
	s := sweep{rows: rows}
	for _, m := range rows {
		s.cpuCaps, s.gpuCaps = append(s.cpuCaps, m.Cap.CPU), append(s.gpuCaps, m.Cap.GPU)
	}
	slices.Sort(s.cpuCaps)
	slices.Sort(s.gpuCaps)
	s.cpuCaps, s.gpuCaps = slices.Compact(s.cpuCaps), slices.Compact(s.gpuCaps)

	rowsAt := map[Cap][]int{}
	for i, m := range rows {
		rowsAt[m.Cap] = append(rowsAt[m.Cap], i)
	}
	for _, cpu := range s.cpuCaps {
		for _, gpu := range s.gpuCaps {
			cell := rowsAt[Cap{cpu, gpu}]
			if cell == nil {
				return s, fmt.Errorf("no run at %s: two caps need every CPU cap measured with every GPU cap", Cap{cpu, gpu})
			}
			s.cells = append(s.cells, cell)
		}
	}
	return s, nil
}

// A model is what a sweep says about the caps between those measured.
type model struct {
	cpu, gpu cubic
	times    []float64              // the median of each cell
	smooth   *interp.FritschButland // through times, for a single cap: SciPy's PCHIP, which never overshoots
}

func (s sweep) fit() model {
	m := model{
		cpu:   fitCubic(s.cpuCaps, s.rows, func(r measurement) (float64, float64) { return r.Cap.CPU, r.CPUPower }),
		gpu:   fitCubic(s.gpuCaps, s.rows, func(r measurement) (float64, float64) { return r.Cap.GPU, r.GPUPower }),
		times: make([]float64, len(s.cells)),
	}
	var repeats []float64
	for i, cell := range s.cells {
		repeats = repeats[:0]
		for _, row := range cell {
			repeats = append(repeats, s.rows[row].Time)
		}
		slices.Sort(repeats)
		m.times[i] = (repeats[len(repeats)/2] + repeats[(len(repeats)-1)/2]) / 2
	}
	if s.gpuCaps[0] == 0 && len(s.cpuCaps) > 2 {
		m.smooth = new(interp.FritschButland)
		_ = m.smooth.Fit(s.cpuCaps, m.times) // it returns no errors
	}
	return m
}

func (m *model) powerAt(c Cap) float64 { return m.cpu.at(c.CPU) + m.gpu.at(c.GPU) }

func (m *model) timeAt(c Cap) float64 {
	if m.smooth != nil {
		return m.smooth.Predict(c.CPU)
	}
	return m.bilinearTime(m.cpu.locate(c.CPU), m.gpu.locate(c.GPU))
}

func (m *model) bilinearTime(cpu, gpu between) float64 {
	width := len(m.gpu.caps)
	below, above := m.times[cpu.below*width:], m.times[cpu.above*width:]
	return cpu.blend(gpu.blend(below[gpu.below], below[gpu.above]), gpu.blend(above[gpu.below], above[gpu.above]))
}

// checkPlausible refuses a cubic that wild measurements have bent to 0 W or below.
func (m *model) checkPlausible() error {
	if !(m.cpu.least()+m.gpu.least() > 0) {
		return errors.New("the fitted power is not positive at every cap: some measurements must be far off")
	}
	return nil
}

// A cubic is a device's power as a polynomial of its cap, which is scaled to -1..1 to keep the fit well conditioned.
type cubic struct {
	caps          []float64 // measured
	centre, scale float64
	coefficients  [4]float64 // ascending
}

// fitCubic fits by least squares. Fewer than four caps give a lower degree, which goes through their means.
func fitCubic(caps []float64, rows []measurement, read func(measurement) (limit, watts float64)) cubic {
	c := cubic{caps: caps}
	if c.centre = (caps[0] + c.high()) / 2; len(caps) > 1 {
		c.scale = 2 / (c.high() - caps[0])
	}
	terms := min(len(c.coefficients), len(caps))
	design := blas64.General{Rows: len(rows), Cols: terms, Stride: terms, Data: make([]float64, len(rows)*terms)}
	watts := blas64.General{Rows: len(rows), Cols: 1, Stride: 1, Data: make([]float64, len(rows))}
	for i, row := range rows {
		var limit float64
		limit, watts.Data[i] = read(row)
		for k, term := 0, 1.0; k < terms; k, term = k+1, term*(limit-c.centre)*c.scale {
			design.Data[i*terms+k] = term
		}
	}
	work := make([]float64, 2*terms)
	if !lapack64.Gels(blas.NoTrans, design, watts, work, len(work)) {
		watts.Data[0] = math.NaN() // caps too close to tell apart; checkPlausible refuses it
	}
	copy(c.coefficients[:], watts.Data[:terms])
	return c
}

func (c *cubic) high() float64 { return c.caps[len(c.caps)-1] }

func (c *cubic) at(limit float64) float64 { return c.scaledAt((limit - c.centre) * c.scale) }

func (c *cubic) scaledAt(x float64) float64 {
	k := &c.coefficients
	return k[0] + x*(k[1]+x*(k[2]+x*k[3]))
}

// least returns the lowest power in the measured range: at an end, or where the slope is 0.
func (c *cubic) least() float64 {
	k := &c.coefficients
	q := -(k[2] + math.Copysign(math.Sqrt(k[2]*k[2]-3*k[3]*k[1]), k[2]))
	least := min(c.scaledAt(-1), c.scaledAt(1))
	for _, x := range []float64{q / (3 * k[3]), k[1] / q} {
		if math.Abs(x) < 1 {
			least = min(least, c.scaledAt(x))
		}
	}
	return least
}

// A between places a cap a share of the way from one measured cap to the next.
type between struct {
	below, above int
	share        float64
}

func (c *cubic) locate(limit float64) between {
	i, measured := slices.BinarySearch(c.caps, limit)
	if measured || i == 0 || i == len(c.caps) {
		i = min(i, len(c.caps)-1)
		return between{i, i, 0}
	}
	return between{i - 1, i, (limit - c.caps[i-1]) / (c.caps[i] - c.caps[i-1])}
}

func (b between) blend(below, above float64) float64 { return below + b.share*(above-below) }

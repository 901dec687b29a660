// Package vec holds the inner loops of the Gaussian process. Each has a plain Go form, in plain.go, and an AVX2+FMA
// form that is chosen when the processor has both. The build tag noasm leaves the assembly out.
package vec

// Lanes is the number of points that the loops take at a time.
const Lanes = 16

// cutoff is the exponent past which a correlation counts as 0. That keeps the very slow subnormal numbers out.
const cutoff = 100

// Padded rounds n up to a whole number of panels.
func Padded(n int) int { return (n + Lanes - 1) / Lanes * Lanes }

// Points stores points in panels of Lanes, coordinate by coordinate, so that a loop reads memory once and in order.
// The last panel is filled up with points at the origin.
type Points struct {
	count, dims int
	panels      []float64
}

// NewPoints makes count points at the origin. dims must be at least 1.
func NewPoints(count, dims int) Points {
	return Points{count: count, dims: dims, panels: make([]float64, Padded(count)*dims)}
}

// Len is the number of points.
func (p Points) Len() int { return p.count }

// Set moves point i to x.
func (p Points) Set(i int, x []float64) {
	at := p.panels[i/Lanes*Lanes*p.dims+i%Lanes:]
	for k, v := range x {
		at[k*Lanes] = v
	}
}

// Get copies point i into dst, and returns that.
func (p Points) Get(dst []float64, i int) []float64 {
	at := p.panels[i/Lanes*Lanes*p.dims+i%Lanes:]
	for k := range dst {
		dst[k] = at[k*Lanes]
	}
	return dst
}

// SquaredDistances sets dst[i] to the squared distance from x to point i. len(dst) is a multiple of Lanes.
func (p Points) SquaredDistances(dst, x []float64) {
	squaredDistances(whole(dst), x[:p.dims], p.panels[:len(dst)*p.dims])
}

// Cubic sets dst[i] to the product over coordinates of 1 - 3u² + 2u³, where u is the distance from x to point i in
// that coordinate, or 1 if that is less. len(dst) is a multiple of Lanes.
func (p Points) Cubic(dst, x []float64) {
	cubic(whole(dst), x[:p.dims], p.panels[:len(dst)*p.dims])
}

// Gaussian replaces each v by exp(-v). len(values) is a multiple of Lanes.
func Gaussian(values []float64) { gaussian(whole(values)) }

// Matern replaces each q² by (1 + q + square·q²) exp(-q). len(values) is a multiple of Lanes.
func Matern(values []float64, square float64) { matern(whole(values), square) }

// whole guards the assembly, which has no bounds checks and no tail loop.
func whole(values []float64) []float64 {
	if len(values) == 0 || len(values)%Lanes != 0 {
		panic("vec: length is not a positive multiple of Lanes")
	}
	return values
}

// The shape of a Tile: twelve sums, three rows and one more fill the sixteen AVX2 registers.
const (
	TileRows = 3
	TileCols = 4
)

// A Tile is a small block of a matrix product.
type Tile [TileRows][TileCols]float64

// Dots sets t[i][j] to the dot product of a[i][:k] and b[j][:k], for the first rows of a and b that fit. Where they
// have too few rows, the rest of t means nothing. k is a multiple of 4.
func (t *Tile) Dots(a, b [][]float64, k int) {
	if k%4 != 0 {
		panic("vec: length is not a multiple of 4")
	}
	if k == 0 {
		*t = Tile{}
		return
	}
	dots(t, a, b, k)
}

// AddProducts adds the dot product of a[i][:k] and b[j][:k] to dst[i][j], for all i and j. k is a multiple of 4.
func AddProducts(dst, a, b [][]float64, k int) {
	var tile Tile
	for j := 0; j < len(b); j += TileCols {
		for i := 0; i < len(a); i += TileRows {
			tile.Dots(a[i:], b[j:], k)
			for r := range min(TileRows, len(a)-i) {
				sums := dst[i+r][j:]
				for c := range min(TileCols, len(b)-j) {
					sums[c] += tile[r][c]
				}
			}
		}
	}
}

//go:build !amd64 || noasm

package vec

func squaredDistances(dst, x, panels []float64) { plainSquaredDistances(dst, x, panels) }
func cubic(dst, x, panels []float64)            { plainCubic(dst, x, panels) }
func gaussian(values []float64)                 { plainGaussian(values) }
func matern(values []float64, square float64)   { plainMatern(values, square) }
func dots(t *Tile, a, b [][]float64, k int)     { plainDots(t, a, b, k) }

// Package caps declares how Lua writes a power cap, for the modules that take one.
package caps

import "patina/lua/bind"

// Pair is the cap of a profile that has one for the CPU and one for the GPU.
var Pair = bind.Record(
	bind.Param{Name: "cpu", Kind: bind.Positive, Unit: "W", Required: true, Doc: "The CPU's cap."},
	bind.Param{Name: "gpu", Kind: bind.Positive, Unit: "W", Required: true, Doc: "The GPU's cap."},
)

package vm

import (
	"context"
	"testing"

	lua "github.com/yuin/gopher-lua"

	"patina/engine/bench"
)

// The repairs must cost little: each ratio is against gopher-lua as it comes,
// with both watching for Ctrl-C.
func BenchmarkRatioRepairs(b *testing.B) {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	const list = "local t = {}; for i = 1, 1000 do t[i] = { size = i * 7919 % 1000 } end; "
	for _, c := range []struct{ name, source string }{
		{"arithmetic", "local x = 0; for i = 1, 5e5 do x = x + i * 2 - 1 end"},
		{"a scan of a queue", list + "for _ = 1, 100 do local free = 1e5; for _, job in ipairs(t) do " +
			"if job.size <= free and #t > 1 then free = math.max(0, free - job.size) end end end"},
		{"sorting", list + "for _ = 1, 10 do local u = {}; for _, job in ipairs(t) do table.insert(u, job) end; " +
			"table.sort(u, function(a, b) return a.size < b.size end) end"},
		{"pcall", "local function f(x) return x end; for i = 1, 1e5 do pcall(f, i) end"},
		{"text", "for i = 1, 2e4 do local s = ('job %d'):format(i) .. ':' .. i / 8; s:match('(%d+):') end"},
	} {
		bench.Ratio(b, "Lua, "+c.name+" / plain gopher-lua", bench.AtMost(1.5), func() {
			if err := New(Config{}).Run(ctx, c.source, c.name); err != nil {
				b.Fatal(err)
			}
		}, func() {
			L := lua.NewState()
			L.SetContext(ctx)
			if err := L.DoString(c.source); err != nil {
				b.Fatal(err)
			}
		})
	}
}

func BenchmarkCall(b *testing.B) {
	s := New(Config{})
	chunk, _ := s.Load("return function(a, b) return a < b end", "test")
	_ = s.Call(chunk, 1)
	fn := s.L.Get(-1)
	b.ReportAllocs()
	for b.Loop() {
		_ = s.Call(fn, 1, lua.LNumber(1), lua.LNumber(2))
		s.L.Pop(1)
	}
}

func BenchmarkNew(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		New(Config{})
	}
}

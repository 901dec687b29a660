-- A 200-point sweep that prints its rows. Two of its points wait for as long as the file "hold" exists.
local place = ...
local weights = frame.new({ { weight = 3 } })

local function double(x) return 2 * x end

local xs = {}
for x = 1, 100 do
  xs[x] = x
end

local held = { [10] = { double = "held-1" }, [70] = { square = "held-2" } }

local function each(p)
  local calls = assert(io.open("calls", "a"))
  calls:write("x")
  calls:close()
  local marker = (held[p.x] or {})[p.rule.name]
  if marker then
    os.execute("echo $PPID >" .. marker .. "; while [ -e hold ]; do sleep 0.1; done")
  end
  return { y = weights[1].weight * p.rule.apply(p.x) + math.random(), conf = os.getenv("PATINA_TEST_NETWORK") }
end

local square = {
  name = "square",
  apply = function(x) return x * x end,
}

local rows = sweep.run({
  over = { x = xs, rule = { { name = "double", apply = double }, square } },
  each = each,
  store = place == "slurm" and "it's 100%a $store" or nil,
  slurm = place == "slurm" and { partition = "short", time = "5m", tasks = 7 } or nil,
})
for i = 1, #rows do
  print(rows[i].rule, rows[i].x, ("%.17g"):format(rows[i].y), rows[i].conf)
end

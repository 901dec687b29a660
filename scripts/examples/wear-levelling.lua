-- Wear levelling: give each job the healthiest free nodes, and the first node dies later.
local args = cli.parse({
  about = "Run like nodes until the first dies, taking them by id and by health.",
  out = false,
  flags = { { name = "load", type = "share", default = 0.5, help = "of the machine; a full one leaves no choice" } },
})
local NODES = 48

-- At 2.6 GHz a busy node wears twice as fast as an idle one.
local nodes = machine.new({ nodes = NODES, frequency = 2.6, aging = aging.exponential({ alpha = 3, fstar = 2 }) })

--- Lower keys go first. This is what node_order = "health" does.
---@param node sim.Node
---@return number
local function healthiest(node) return -node.health end

local runs = sweep.run({
  over = { seed = { 1, 2, 3, 4, 5 }, order = { "id", policy.named("healthiest", healthiest) } },
  each = function(p)
    local jobs =
      workload.generate({ model = "poisson", nodes = NODES, load = args.load, runtime = "1d", seed = p.seed })
    local result = sim.run({ workload = jobs:repeated(), machine = nodes, node_order = p.order, stop = { alive = 1 } })
    return { first_death = result.first_death, health_left = result.nodes:col("health"):mean() }
  end,
})
runs = runs:units({ first_death = "s", health_left = "share" })

print("The jobs are synthetic. The first death, and the mean health that the nodes have left by then:")
print(runs:group("order"):summarize({ first_death = "mean", health_left = "mean" }))
print("\nThe change from the order by id, with its 95% interval:")
print(stats.compare(runs, { by = "order", baseline = "id", pair = "seed", metric = "first_death", relative = true }))
print("\nLevelling spreads wear and saves none: the nodes then all die at about the same time.")

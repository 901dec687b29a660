-- Give a script flags, a --help page and an output folder.
local args = cli.parse({
  about = "Work out the energy that a job uses, and save the answer.",
  flags = {
    { name = "nodes", type = "count", default = 512, help = "nodes that the job holds" },
    { name = "watts", type = "positive", default = 350, help = "power of one node" },
    { name = "runtime", type = "duration", default = "6h", help = "how long the job runs" },
  },
})

local energy = args.nodes * args.watts * args.runtime
print(("%d nodes for %s use %s"):format(args.nodes, patina.format(args.runtime, "s"), patina.format(energy, "J")))

local file = assert(io.open(cli.output(args, "energy.json"), "w"))
file:write(json.encode({ nodes = args.nodes, joules = energy }), "\n")
file:close()

--- Orders of nodes. A key is asked for at the start, and whenever a job leaves the node. Lower keys go first.
---@type table<string, fun(node: sim.Node, s: sim.Simulation): number>
local order = {}

function order.id(node) return node.id end

function order.random(_, s) return s:random() end

function order.cooling(node) return -node.cooling end

function order.health(node) return -node.health end

function order.temperature(node) return node.temperature end

return order

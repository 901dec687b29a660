-- Limits as a script meets them: just past each, a refusal that names it.

local function numbers(n, value)
  local list = {}
  for i = 1, n do
    list[i] = value or i
  end
  return list
end

local function job(fields)
  return workload.new({ { submit = 0, size = fields.size or 1, runtime = fields.runtime or 1 } })
end

test("jobs", function()
  expect.error("100,000,000", workload.generate, { jobs = 1e8 + 1 })
  expect.error("100,000,000", job({}).repeated, job({}), 1e8 + 1)
  expect.error("100,000,000", sim.run, { workload = job({}), nodes = 1, backlog = 1e8 + 1 })
end)

test("nodes", function()
  expect.error("33,554,432", job, { size = 2 ^ 25 + 1 })
  expect.error("33,554,432", machine.new, { groups = { { nodes = 2 ^ 25 }, { nodes = 1 } } })
  expect.error("33,554,432", aging.machine, { nodes = 2 ^ 25 + 1 })
  expect.error("33,554,432", sim.run, { workload = job({}), nodes = 2 ^ 25 + 1 })
end)

test("simulated time", function()
  expect.equal(sim.run({ workload = job({ runtime = 1e15 }), nodes = 1 }).makespan, 1e15)
  expect.error("1e+15", job, { runtime = 1e15 + 1 })
  local two = workload.new({ { submit = 0, size = 1, runtime = 1e15 }, { submit = 0, size = 1, runtime = 1 } })
  expect.error("limit of 1e+15 s", sim.run, { workload = two, nodes = 1 })
end)

test("points", function()
  local over = { a = numbers(11), b = numbers(909091) }
  expect.error("the limit is 10000000", sweep.run, { over = over, each = function() end })
end)

test("nesting", function()
  local function nested(depth) return ("["):rep(depth) .. ("]"):rep(depth) end
  local deepest = json.decode(nested(1000))
  patina.save("deep.patina", deepest)
  expect.equal(json.encode(deepest), nested(1000))
  expect.error("1000 deep", json.decode, nested(1001))
  expect.error("1000 deep", json.encode, { deepest })
  expect.error("1000 deep", patina.save, "deep.patina", { deepest })
end)

test("models", function()
  expect.error("10,000 rows", gp.train, frame.new({ x = numbers(10001), y = numbers(10001) }), { outputs = "y" })
  expect.error("4e9", resilience.knapsack, { 1, 1 }, { 2e9, 2e9 + 1 }, 2e9 + 1)
  local law = resilience.exponential({ mttf = 1 })
  expect.error("10^7", law.draw, law, 1e7 + 1)
  expect.error("20,000,000 steps", thermal.generate, { apps = 2, duration = 5e6 })
  expect.error("10^12", stats.random(1).poisson, stats.random(1), 1e12 + 1)
  expect.error("10^12", stats.random(1).binomial, stats.random(1), 1e12 + 1, 0.5)
end)

test("cells", function()
  local same = frame.new({ key = numbers(22361, 1) })
  expect.error("10^9 cells", same.join, same, same, "key")
end)

test("patterns", function()
  expect.equal(select("#", ("a"):rep(32):match(("(a)"):rep(32))), 32)
  expect.error("too many captures", string.match, "a", ("(a)"):rep(33))
  expect.error("too complex", string.match, "a", ("a?"):rep(5001))
end)

if not os.getenv("PATINA_SLOW_TESTS") then
  return
end

test("failures", function()
  local failures = { law = resilience.exponential({ mttf = 1 }), repair = 1 }
  local late = workload.new({ { submit = 1e9, size = 1, runtime = 1 } })
  expect.error("failed 10000000 times", sim.run, { workload = late, nodes = 1, failures = failures })
end)

test("attempts cut short", function()
  local function evict(s)
    while s.head do
      s:start(s.head)
      s:evict(s.running[1])
    end
  end
  expect.error("cut short 10000000 times", sim.run, { workload = job({}):repeated(101), nodes = 1, scheduler = evict })
end)

test("wakes beside a running job", function()
  local function poll(s)
    if s.head then
      s:start(s.head)
    end
    s:wake(s.now + 1)
  end
  expect.error("10000000", sim.run, { workload = job({ runtime = 2e7 }), nodes = 1, scheduler = poll })
end)

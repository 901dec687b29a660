local owner = replica.start { workers = 1, dir = "state" }

test("a client with the token may leave and come back for its job", function()
  local token = expect.read("state/token")
  local first = replica.connect(owner.url, { token = token })
  local id = first:submit("sleep", { 0.01, 0.02 }).id
  first:close()
  for _, pool in ipairs { replica.connect("state"), replica.connect(owner.url, { token = "state/token" }) } do
    local job = pool:job(id)
    expect.equal(job:wait(), { 0.01, 0.02 })
    expect.equal({ job.tasks, job.done, job.state, pool:jobs()[1].id }, { 2, 2, "done", id })
  end
end)

test("a client without it is refused", function()
  expect.error("a token is needed", replica.connect, owner.url)
  expect.error("refused the token", replica.connect, owner.url, { token = "not the token of this pool" })
  expect.error("no such file", replica.connect, owner.url, { token = "stat/token" })
  expect.error("no manager has run", replica.connect, "stat")
end)

test("a job with an id runs once", function()
  local offset = 1
  local function add(x) return x + offset end
  for _ = 1, 2 do
    expect.equal(owner:map(add, { 1, 2 }, { id = "sums" }), { 2, 3 })
  end
  expect.equal(#owner:log("sums"), 2)
  offset = 2
  expect.error("another function", owner.map, owner, add, { 1, 2 }, { id = "sums" })
end)

test("a cancelled job frees its worker", function()
  local job = owner:submit("sleep", { "1h" })
  job:cancel()
  expect.error("it was cancelled", job.wait, job)
  expect.equal(owner:map("sleep", { 0 }), { 0 })
end)

test("one worker cannot vote, and one folder has one manager", function()
  expect.error("2 workers to vote", owner.map, owner, "sleep", { 0 }, { mode = "resilient" })
  expect.error("locked by a running manager", replica.start, { workers = 1, dir = "state" })
end)

local runs = frame.new {
  { rule = "fcfs", batch = 1, wait = 50, ok = true },
  { rule = "easy", batch = 1, wait = 10, ok = false },
  { rule = "fcfs", batch = 2, wait = 70 },
  { rule = "easy", batch = 2 },
}

local function csv(f) return (f:format("csv"):gsub("\n", " ")) end

test("rows are plain tables that know their columns", function()
  expect.equal(#runs, 4)
  expect.equal(runs:names(), { "rule", "batch", "wait", "ok" })
  expect.equal(runs[2], { rule = "easy", batch = 1, wait = 10, ok = false })
  expect.equal(runs[4].wait, nil)
  expect.equal(runs[5], nil)
  expect.equal(runs[1].Wait, 50)
  expect.error('did you mean "wait"', function() return runs[1].wiat end)
end)

test("the list of rows drives a loop, also within itself", function()
  local rows, visits = runs:rows(), 0
  for _ in rows do
    for row in rows do
      visits = visits + row.batch
    end
  end
  expect.equal(visits, 4 * 6)
  expect.equal(csv(frame.new(rows)), csv(runs))
  rows[1], rows[4], rows[5] = rows[4], rows[1], { batch = 9 }
  local order = ""
  for row in rows do
    order = order .. row.batch
  end
  expect.equal(order, "21219")
end)

test("making frames", function()
  expect.equal(csv(frame.new { b = { 1, 2 }, a = { "x", "y" } }), "b,a 1,x 2,y ")
  expect.equal(csv(frame.new({}, { columns = { "a", "b" } })), "a,b ")
  expect.equal(frame.new { { rule = 2.0 }, { rule = "min" } }:col("rule"):list(), { "2", "min" })
  expect.equal(frame.new({ t = { 2 } }, { units = { t = "h" } })[1].t, 7200)
  expect.error("rows[2].a must be a number", frame.new, { { a = 1 }, { a = {} } })
  expect.error("without a name", frame.new, { { 1, 2 } })
  expect.error("two pairs of braces", frame.new, { wait = 5 })
  expect.error('"b" has 1 rows', frame.new, { a = { 1, 2 }, b = { 1 } })
end)

test("columns", function()
  local wait = runs:col("wait")
  expect.equal({ #wait, wait:count(), wait:sum(), wait:min(), wait:max(), wait:median() }, { 4, 3, 130, 10, 70, 50 })
  expect.near(wait:quantile(0.75), 60)
  expect.near(wait:std(), math.sqrt(2800 / 3))
  expect.equal(runs:col("ok"):mean(), 0.5)
  expect.equal(runs:col("rule"):distinct(), { "fcfs", "easy" })
  expect.equal(tostring(runs:head(0):col("wait"):mean()), "nil")
  expect.error('row 1 is "fcfs"', wait.mean, runs:col("rule"))
  expect.error('did you mean "batch"', runs.col, runs, "bacth")
end)

test("choosing rows and columns", function()
  expect.equal(#runs:where { rule = "easy", batch = { 2, 3 } }, 1)
  expect.equal(#runs:where { ok = false }, 1)
  expect.equal(#runs:where(function(row, i) return row.wait and i > 1 end), 2)
  expect.error("holds numbers", runs.where, runs, { wait = "long" })
  expect.error("broken", runs.where, runs, function() error("broken") end)
  expect.equal(csv(runs:sort("-wait"):select("wait", "batch")), "wait,batch 70,2 50,1 10,1 ,2 ")
  expect.equal(csv(runs:drop { "ok", "wait" }:tail(1):rename { rule = "r" }), "r,batch easy,2 ")
  expect.equal({ #runs:slice(2, 99), #runs:slice(9), #runs:slice(3, 1), #runs:distinct("rule") }, { 3, 0, 0, 2 })
end)

test("adding columns", function()
  local doubled = runs:with("wait", function(row) return row.wait and 2 * row.wait end, { unit = "min" })
  expect.equal({ doubled[1].wait, doubled:col("wait").unit, runs[1].wait }, { 6000, "s", 50 })
  expect.equal(runs:with("site", "kth")[4].site, "kth")
  expect.equal(runs:with("n", { 4, 3, 2, 1 })[4].n, 1)
  expect.equal(runs:with("copy", runs:col("wait"))[3].copy, 70)
  expect.error("has 2 rows", runs.with, runs, "n", { 1, 2 })
  expect.error("in s already", doubled.units, doubled, { wait = "h" })
end)

test("summaries", function()
  local summary = runs:group("rule"):summarize {
    n = "count",
    wait = "mean",
    top = { "quantile", "wait", 1 },
    last = function(group) return group[#group].batch end,
  }
  expect.equal(csv(summary), "rule,n,wait,top,last fcfs,2,60,70,2 easy,2,10,10,2 ")
  expect.equal(csv(runs:head(0):summarize { n = "count", wait = "max" }), "n,wait 0, ")
  expect.error('did you mean "mean"', runs.summarize, runs, { w = { "maen", "wait" } })
  expect.error("write it as", runs.summarize, runs, { w = { "quantile", "wait" } })
  expect.contains(runs:group("rule"), "2 groups")
  expect.equal(runs:describe()[3].missing, 1)
end)

test("reshaping", function()
  local grid = runs:pivot { rows = "batch", columns = "rule", values = "wait" }
  expect.equal(csv(grid), "batch,fcfs,easy 1,50,10 2,70, ")
  expect.equal(
    csv(grid:unpivot { columns = { "fcfs", "easy" } }),
    "batch,name,value 1,fcfs,50 2,fcfs,70 1,easy,10 2,easy, "
  )
  local twice = frame.concat(runs, { runs })
  expect.error("rows 1 and 5", twice.pivot, twice, { rows = "batch", columns = "rule", values = "wait" })
  expect.equal(twice:pivot { rows = "batch", columns = "rule", values = "wait", statistic = "sum" }[1].fcfs, 100)
  local sizes = frame.new { { batch = "2", fcfs = 9 } }
  expect.equal(csv(grid:join(sizes, "batch")), "batch,fcfs,easy,fcfs_right 2,70,,9 ")
  expect.equal(#grid:join(sizes, "batch", { unmatched = "keep" }), 2)
end)

test("files", function()
  runs:units { wait = "s" }:write("out/runs.csv.gz", { units = true })
  local back = frame.read("out/runs.csv.gz")
  expect.equal({ csv(back), back:col("wait").unit }, { csv(runs), "s" })
  expect.error("must end in", runs.write, runs, "runs.xlsx")
  local dated = expect.file("dated.txt", "03/04/2024 12:00;1,500;7\n")
  local options = { columns = { "at", "x", "id" }, text = "id", timezone = "Asia/Tokyo" }
  expect.error('dates = "dmy"', frame.read, dated, options)
  options.dates, options.decimal = "dmy", ","
  expect.equal(frame.read(dated, options)[1], { at = 1712113200, x = 1.5, id = "7" })
  expect.error("one character", frame.read, dated, { separator = "::" })
end)

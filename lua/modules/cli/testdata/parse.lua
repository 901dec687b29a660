local spec = {
  out = false,
  flags = {
    { name = "shift", default = 0 },
    { name = "time-limit", type = "duration", default = "2h" },
    { name = "caps", default = { 100, 200 } },
    { name = "tables", type = "boolean" },
    { name = "plot", default = true },
    { name = "logs", positional = true, list = true },
  },
}

test(
  "defaults",
  function()
    expect.equal(
      cli.parse(spec, {}),
      { shift = 0, time_limit = 7200, caps = { 100, 200 }, tables = false, plot = true }
    )
  end
)

test("values", function()
  local words = {
    "a,b.csv",
    "--shift",
    "-1e3",
    "--time_limit=90m",
    "--caps",
    "1, 2",
    "--caps=3",
    "--tables",
    "--no-plot",
    "--",
    "--c",
  }
  expect.equal(cli.parse(spec, words), {
    shift = -1000,
    time_limit = 5400,
    caps = { 1, 2, 3 },
    tables = true,
    plot = false,
    logs = { "a,b.csv", "--c" },
  })
end)

test("a wrong declaration is the script's error", function()
  expect.error('did you mean "default"', cli.parse, { flags = { { name = "n", defualt = 1 } } })
  expect.error('did you mean "count"', cli.parse, { flags = { { name = "n", type = "cuont" } } })
  expect.error('did you mean "flags"', cli.parse, { flag = {} })
  expect.error("declared twice", cli.parse, { flags = { { name = "a-b" }, { name = "a_b" } } })
  expect.error("must be a list", cli.parse, { flags = { jobs = { default = 1 } } })
end)

test("the output folder is made when it is needed", function()
  local args = cli.parse({}, { "--out", "a/b/" })
  assert(not io.open("a"))
  expect.equal(expect.file(cli.output(args, "c.csv"), ""), "a/b/c.csv")
end)

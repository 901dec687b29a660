---@meta stats
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- Confidence intervals, paired comparisons, Pareto fronts and seeded random streams.
---
--- ```lua
--- local runs = frame.new{
---   rule = { "fcfs", "fcfs", "fcfs", "easy", "easy", "easy" },
---   batch = { 1, 2, 3, 1, 2, 3 },
---   wait = { 5400, 7100, 6300, 1200, 2300, 1900 },
--- }
--- print(stats.compare(runs, { by = "rule", baseline = "fcfs", pair = "batch", metric = "wait" }))
--- ```
---@class statslib
stats = {}

---@class stats.compare.Options
---@field by string # The column whose values are compared.
---@field baseline number|string|boolean|table # The value to compare with.
---@field metric string|string[] # The columns to compare.
---@field pair? string|string[] # Columns, such as batch or seed, in which a run agrees with its partner. Without them runs count as independent.
---@field within? string|string[] # Columns whose values are each compared apart.
---@field relative? boolean # Whether to give the ratio of the means less 1, not their difference. Default: false.
---@field level? number # The confidence: the share of such intervals that hold the true value. Default: 0.95.

--- Sets each value of a column against a baseline, with confidence intervals. The result has a row for each value of within, compared value of by, and metric, with metric, estimate, low, high and n. A row without a partner brings a warning, as do partners that differ in `completed`.
---
--- ```lua
--- local runs = frame.new{
---   rule = { "fcfs", "fcfs", "fcfs", "easy", "easy", "easy" },
---   batch = { 1, 2, 3, 1, 2, 3 },
---   wait = { 5400, 7100, 6300, 1200, 2300, 1900 },
--- }
--- print(stats.compare(runs, { by = "rule", baseline = "fcfs", pair = "batch", metric = "wait", relative = true }))
--- ```
---@param results frame.Frame # A row for each run, as from sweep.run.
---@param options stats.compare.Options
---@return frame.Frame
function stats.compare(results, options) end

---@class stats.interval.Options
---@field metric? string|string[] # The columns of a frame to estimate.
---@field by? string|string[] # The columns that part a frame into groups.
---@field of? "mean"|"median" # What to estimate: the mean by Student's t, or the median by ranks, which assumes no distribution. Default: "mean".
---@field level? number # The confidence: the share of such intervals that hold the true value. Default: 0.95.

--- Gives a confidence interval for a mean or a median. For numbers it is a table with estimate, low, high and n; for a frame, a frame with a row of those for each group and metric. With too few values low and high are nil.
---
--- ```lua
--- local runs = frame.new{
---   rule = { "fcfs", "fcfs", "fcfs", "easy", "easy", "easy" },
---   batch = { 1, 2, 3, 1, 2, 3 },
---   wait = { 5400, 7100, 6300, 1200, 2300, 1900 },
--- }
--- print(stats.interval{ 12, 15, 11, 14 }.low)
--- print(stats.interval(runs, { by = "rule", metric = "wait" }))
--- ```
---@param values number[]|frame.Column|frame.Frame # A list, a column or a frame.
---@param options? stats.interval.Options
---@return { estimate?: number, low?: number, high?: number, n?: integer }|frame.Frame
function stats.interval(values, options) end

---@class stats.pareto.Options
---@field minimize? string|string[] # The columns in which less is better.
---@field maximize? string|string[] # The columns in which more is better.
---@field mark? string # Keeps all rows instead, and adds a column of this name that is true on the front.

--- Keeps the rows on the Pareto front. Those are the rows that no other matches in every objective and beats in one. A row with a missing objective is not on it.
---
--- ```lua
--- local caps = frame.new{ cap = { 100, 150, 200 }, time = { 54, 34, 35 }, energy = { 4100, 4600, 6100 } }
--- print(stats.pareto(caps, { minimize = { "time", "energy" } }))
--- ```
---@param results frame.Frame # A row for each alternative.
---@param options? stats.pareto.Options
---@return frame.Frame
function stats.pareto(results, options) end

--- Makes a stream of random draws. The same seed and name give the same draws, and streams that differ in either are independent, so that one more draw from one does not shift another.
---
--- ```lua
--- local arrivals = stats.random(7, "arrivals")
--- print(arrivals:exponential(60), arrivals:integer(1, 6))
--- ```
---@param seed? integer # The seed. Default: 1.
---@param name? string # What the stream is for.
---@return stats.Random
function stats.random(seed, name) end

--- A stream of random draws. Each draw moves it on; a copy that is saved or sent to a sweep goes on from there.
---
--- ```lua
--- print(stats.random(7):normal(100, 15))
--- ```
---@class stats.Random
local Random = {}

--- Draws a number between two others.
---
--- ```lua
--- print(stats.random(7):uniform(10, 20))
--- ```
---@param low? number # The lower end. Default: 0.
---@param high? number # The upper end. Default: 1.
---@return number
function Random:uniform(low, high) end

--- Draws from a normal distribution.
---
--- ```lua
--- print(stats.random(7):normal(100, 15))
--- ```
---@param mean? number # Its mean. Default: 0.
---@param std? number # Its standard deviation. Default: 1.
---@return number
function Random:normal(mean, std) end

--- Draws a number whose logarithm is normal.
---
--- ```lua
--- print(stats.random(7):lognormal(math.log(3600), 1.2))
--- ```
---@param mu? number # The mean of the logarithm. Default: 0.
---@param sigma? number # The standard deviation of the logarithm. Default: 1.
---@return number
function Random:lognormal(mu, sigma) end

--- Draws from a Weibull distribution.
---
--- ```lua
--- print(stats.random(7):weibull(0.7, 86400))
--- ```
---@param shape number # Its shape.
---@param scale? number # Its scale. Default: 1.
---@return number
function Random:weibull(shape, scale) end

--- Draws from a gamma distribution, whose mean is shape times scale.
---
--- ```lua
--- print(stats.random(7):gamma(2, 300))
--- ```
---@param shape number # Its shape.
---@param scale? number # Its scale. Default: 1.
---@return number
function Random:gamma(shape, scale) end

--- Draws from a Pareto distribution, whose least value is the scale.
---
--- ```lua
--- print(stats.random(7):pareto(1.5, 60))
--- ```
---@param shape number # Its shape.
---@param scale? number # Its scale. Default: 1.
---@return number
function Random:pareto(shape, scale) end

--- Counts the successes in a number of trials.
---
--- ```lua
--- print(stats.random(7):binomial(384, 0.01))
--- ```
---@param trials integer # How many there are.
---@param probability number # The chance that one succeeds.
---@return number
function Random:binomial(trials, probability) end

--- Draws from an exponential distribution.
---
--- ```lua
--- print(stats.random(7):exponential("2h"))
--- ```
---@param mean? number|string # Its mean. Default: 1.
---@return number
function Random:exponential(mean) end

--- Draws a count from a Poisson distribution.
---
--- ```lua
--- print(stats.random(7):poisson(3.5))
--- ```
---@param mean number # Its mean.
---@return integer
function Random:poisson(mean) end

--- Draws a whole number from low to high, both included.
---
--- ```lua
--- print(stats.random(7):integer(1, 6))
--- ```
---@param low integer # The least.
---@param high integer # The greatest.
---@return integer
function Random:integer(low, high) end

--- Gives true with a given probability.
---
--- ```lua
--- print(stats.random(7):chance(0.25))
--- ```
---@param probability number # The chance of true.
---@return boolean
function Random:chance(probability) end

--- Draws one item of a list.
---
--- ```lua
--- print(stats.random(7):choice({ 1, 8, 64 }, { 6, 3, 1 }))
--- ```
---@param items any[] # The list.
---@param weights? number[] # How likely each is; equal if left out.
---@return any
function Random:choice(items, weights) end

--- Gives a new list with the items in a random order.
---
--- ```lua
--- print(table.concat(stats.random(7):shuffle{ 1, 2, 3, 4 }, " "))
--- ```
---@param items any[] # The list.
---@return any[]
function Random:shuffle(items) end

--- Draws several items of a list, none twice.
---
--- ```lua
--- print(table.concat(stats.random(7):sample({ 1, 2, 3, 4 }, 2), " "))
--- ```
---@param items any[] # The list.
---@param n integer # How many.
---@return any[]
function Random:sample(items, n) end

return stats

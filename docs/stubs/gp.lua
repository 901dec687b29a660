---@meta gp
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- Gaussian-process regression: smooth predictions with error bars, from a frame.
---
--- ```lua
--- local rows = {}
--- for i = 1, 30 do
---   rows[i] = { x = i / 5, y = math.sin(i / 5) }
--- end
--- local model = gp.train(frame.new(rows), { inputs = { "x" }, outputs = { "y" } })
--- local mean, std = model:predict{ x = 2.5 }
--- print(mean[1], std[1])
--- ```
---@class gplib
gp = {}

---@class gp.train.Options
---@field inputs? string|string[] # The columns to predict from; by default all other columns of numbers.
---@field outputs string|string[] # The columns to predict.
---@field kernel? "matern52"|"matern32"|"rbf"|"cubic" # How correlation falls with distance. Default: "matern52".
---@field length? number|number[] # The length scale: one that all inputs share, or one for each. By default each has its own, of 1.
---@field theta? number|number[] # For the cubic kernel, 1 over the distance at which correlation ends; 0.01 by default.
---@field variance? number # The variance of the signal. Default: 1.
---@field noise? number # The variance of the noise. Default: 0.01.
---@field scale? boolean # Takes each column to mean 0 and standard deviation 1 first. The hyperparameters are then in those units. Default: true.
---@field optimize? boolean # Chooses length, variance and noise by marginal likelihood. Those given are then only a place to start. Default: true.
---@field subset? integer # Trains on at most this many of the rows.
---@field inducing? integer # Uses all rows through this many inducing points, in time that grows with the rows and no faster.
---@field select? "random"|"farthest" # How a subset and inducing points are chosen. Default: "random".
---@field seed? integer # Decides the random choices. Default: 1.

--- Trains a Gaussian process on columns of a frame. All outputs share one kernel. With `scale = false, optimize = false` it is the plain zero-mean process with the hyperparameters given.
---
--- ```lua
--- local rows = {}
--- for i = 1, 30 do
---   rows[i] = { x = i / 5, y = math.sin(i / 5) }
--- end
--- local model = gp.train(frame.new(rows), { inputs = { "x" }, outputs = { "y" } })
--- print(model)
--- ```
---@param data frame.Frame # The training rows, without missing values.
---@param options gp.train.Options
---@return gp.Model
function gp.train(data, options) end

--- A trained Gaussian process.
---
--- ```lua
--- local rows = {}
--- for i = 1, 30 do
---   rows[i] = { x = i / 5, y = math.sin(i / 5) }
--- end
--- local model = gp.train(frame.new(rows), { inputs = { "x" }, outputs = { "y" } })
--- print(model.length[1], model.noise, model.log_likelihood[1])
--- ```
---@class gp.Model
---@field inputs string[] # The names of the inputs.
---@field outputs string[] # The names of the outputs.
---@field kernel string # The kernel's name.
---@field rows number # The number of rows that it was trained on.
---@field length number[] # The length scale of each input. A long one means that the input matters little.
---@field theta number[] # 1 / length for the cubic kernel, and else nil.
---@field variance number # The variance of the signal.
---@field noise number # The variance of the noise.
---@field log_likelihood number[] # The log marginal likelihood of each output; nil where the cubic kernel is indefinite.
local Model = {}

---@class gp.Model.predict.Options
---@field std? boolean # False leaves out the standard deviations, which cost far more than the means. Default: true.

--- Predicts a row or a frame. A row gives two lists in the order of the outputs: means, and standard deviations without the noise. A frame gives a frame of the inputs and, for each output, `NAME` and `NAME_std`.
---
--- ```lua
--- local rows = {}
--- for i = 1, 30 do
---   rows[i] = { x = i / 5, y = math.sin(i / 5) }
--- end
--- local model = gp.train(frame.new(rows), { inputs = { "x" }, outputs = { "y" } })
--- print(model:predict(frame.new{ { x = 0.5 }, { x = 9 } }))
--- ```
---@param at frame.Frame|table # A frame, or a table of the inputs by name.
---@param options? gp.Model.predict.Options
---@return number[]|frame.Frame
---@return number[]
function Model:predict(at, options) end

return gp

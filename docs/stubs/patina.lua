---@meta patina
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- General helpers: time, units, folders, warnings and saved values.
---@class patinalib
---@field version string # This release of Patina.
patina = {}

--- Shows a number to three digits, in the multiple of its unit that reads best. A missing value is "-".
---
--- ```lua
--- print(patina.format(90000, "s"), patina.format(7.2e9, "J"), patina.format(0.125, "share"))
--- ```
---@param value? number # The number, in the base unit.
---@param unit? string # "s", "W", "J", "GHz·s", "node·s", "kg", "B" and "share" are scaled. Any other is shown as it is. Default: "".
---@return string
function patina.format(value, unit) end

--- Gives the end of a message about a wrong name: the nearest valid one, or else a list of them.
---
--- ```lua
--- print("unknown rule" .. patina.hint("paralel", { "min", "max", "parallel" }))
--- ```
---@param name string # The name that was given.
---@param valid string[] # The names that exist.
---@return string
function patina.hint(name, valid) end

--- Reads the value that patina.save wrote. It runs no code.
---
--- ```lua
--- patina.save("trial.patina", { note = "first try", waits = { 12, 40 } })
--- print(patina.load("trial.patina").waits[2])
--- ```
---@param path string # The file.
---@return any
function patina.load(path) end

--- Makes a folder and any missing above it, and gives its path. It may exist already.
---
--- ```lua
--- print(patina.mkdir("results/figures"))
--- ```
---@param path string # The folder.
---@return string
function patina.mkdir(path) end

--- Gives the wall clock in seconds since 1970, to the microsecond. For processor time, see os.clock.
---
--- ```lua
--- local began = patina.now()
--- print(patina.format(patina.now() - began, "s"))
--- ```
---@return number
function patina.now() end

--- Writes a value to a file, for patina.load to read. It may hold numbers, text, booleans, tables, workloads, machines, models, frames and results, but no functions. A name that ends in .gz, .zst or .xz is compressed.
---
--- ```lua
--- patina.save("trial.patina", { note = "first try", waits = { 12, 40 } })
--- print(patina.load("trial.patina").waits[2])
--- ```
---@param path string # The file, which is replaced whole or not at all.
---@param value any # What to keep.
function patina.save(path, value) end

--- Gives a duration in seconds. The units are ms, s, m or min, h, d, w and y (365 days).
---
--- ```lua
--- print(patina.seconds("36h"))
--- ```
---@param duration number|string # The duration.
---@return number
function patina.seconds(duration) end

--- Shows a warning on standard error, and goes on.
---
--- ```lua
--- patina.warn("the log has only 12 jobs")
--- ```
---@param message string # What the user should know.
function patina.warn(message) end

return patina

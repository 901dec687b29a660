---@meta aging
-- Generated from the declarations under lua/modules by `go generate ./lua/modules`. Do not edit.

--- How long a node lasts at a frequency or a temperature, and at which frequency it does most work in its life.
---
--- ```lua
--- local model = aging.exponential{ alpha = 3, fstar = 2, lifetime = "5y" }
--- print(model:work(2.6) / model:work(2))
--- ```
---@class aginglib
aging = {}

---@class aging.exponential.Options
---@field alpha number # How steeply wear rises with frequency.
---@field fstar? number # The frequency at which a node does most work in its life. Unit: GHz.
---@field lifetime? number|string # The MTTF at `fstar`. Default: "5y".
---@field nu? number # The paper's cooling parameter; larger is cooler.
---@field b? number # The paper's constant, for an MTTF in years.

--- Makes the paper's exponential model, MTTF = exp(b - f^alpha / nu). A cooler node does best at a higher frequency. Give `fstar` and `lifetime`, or else `nu` and `b`.
---
--- ```lua
--- print(aging.exponential{ alpha = 3, fstar = 2, lifetime = "5y" })
--- ```
---@param options aging.exponential.Options
---@return aging.Model
function aging.exponential(options) end

---@class aging.polynomial.Options
---@field alpha number # How steeply wear rises with frequency.
---@field fstar? number # The frequency at which a node does most work in its life. Unit: GHz.
---@field lifetime? number|string # The MTTF at `fstar`. Default: "5y".
---@field nu? number # The paper's cooling parameter; larger is cooler.
---@field b? number # The paper's constant, for an MTTF in years.

--- Makes the paper's polynomial model, MTTF = b / (1/nu + f)^alpha. A cooler node does best at a lower frequency. Give `fstar` and `lifetime`, or else `nu` and `b`.
---
--- ```lua
--- print(aging.polynomial{ alpha = 3, fstar = 2, lifetime = "5y" })
--- ```
---@param options aging.polynomial.Options
---@return aging.Model
function aging.polynomial(options) end

---@class aging.arrhenius.Options
---@field activation? number # The activation energy. Unit: eV. Default: 0.7.
---@field lifetime? number|string # The MTTF at the temperature `at`. Default: "5y".
---@field at number # The temperature at which `lifetime` holds. Unit: °C.

--- Makes a model that wears with temperature. The nodes that use it need a thermal model.
---
--- ```lua
--- print(aging.arrhenius{ activation = 0.7, lifetime = "5y", at = 60 }:mttf(70))
--- ```
---@param options aging.arrhenius.Options
---@return aging.Model
function aging.arrhenius(options) end

---@class aging.custom.Options
---@field max_frequency? number # The highest frequency to ask about. Unit: GHz. Default: 10.

--- Makes a model from a function of frequency. The function is called at 4,001 frequencies from 0 and never again. The model ends early if the lifetime falls to 0; at 0 GHz it may be infinite.
---
--- ```lua
--- print(aging.custom(function(f) return patina.seconds("9y") / (1 + f ^ 3 / 16) end))
--- ```
---@param mttf fun(f: number): number # Gives the MTTF in seconds at f GHz.
---@param options? aging.custom.Options
---@return aging.Model
function aging.custom(mttf, options) end

---@class aging.parallel_frequency.Options
---@field price? number # The work, in GHz·s, that a second of a node's time is worth. A price raises the frequency. Unit: GHz. Default: 0.

--- Gives the one frequency at which a job on unlike nodes uses up least of their lifetime work.
---
--- ```lua
--- local warm, cool = aging.exponential{ alpha = 3, fstar = 1.5 }, aging.exponential{ alpha = 3, fstar = 2.5 }
--- print(aging.parallel_frequency({ warm, cool }, { 32, 96 }))
--- ```
---@param models aging.Model[] # The nodes' models.
---@param counts integer[] # How many of the job's nodes follow each.
---@param options? aging.parallel_frequency.Options
---@return number
function aging.parallel_frequency(models, counts, options) end

---@class aging.machine.Options
---@field nodes? integer # The nodes of all groups together. Default: 384.
---@field model? "exponential"|"polynomial" # The kind of wear. Default: "exponential".
---@field alpha? number # How steeply wear rises with frequency. Default: 3.
---@field fstar? number[]|number # The optimal frequency of each group. Unit: GHz. Default: { 1.5, 2, 2.5 }.
---@field lifetime? number|string # The MTTF of a node with the median `fstar`, at that frequency. Default: "5y".
---@field calibration? "shared"|"tables" # One b for all groups, as in the paper's text; or the b's that give its tables, which differ for exponential models. Default: "shared".
---@field frequency? number # The frequency at which the workload's times hold. Unit: GHz. Default: 2.5.
---@field max_frequency? number # The most that a policy may ask for. Unit: GHz. Default: 3.
---@field layout? "blocks"|"interleaved"|"shuffled" # How the nodes are numbered. Default: "interleaved".
---@field noise? number # The standard deviation of two factors drawn for each node, on 1/nu and on its lifetimes. Policies see the nominal values. Default: 0.
---@field seed? integer # For the noise and a shuffled layout. Default: 1.

--- Builds the aging paper's machine: equal groups that differ in cooling, one for each `fstar`.
---
--- ```lua
--- print(aging.machine{ nodes = 384, model = "exponential", alpha = 3, fstar = { 1.5, 2, 2.5 } })
--- ```
---@param options? aging.machine.Options
---@return machine.Machine
function aging.machine(options) end

--- A wear model. A node starts with health 1, loses time / MTTF as it runs, and dies at 0.
---@class aging.Model
---@field kind string # "exponential", "polynomial", "arrhenius" or "custom".
---@field fstar number # The frequency at which `work` peaks; nil if there is none. Unit: GHz.
---@field nu number # The cooling parameter of the paper's models; else nil.
---@field alpha number # The exponent of the paper's models; else nil.
local Model = {}

--- Gives the seconds that a new node lasts at a constant frequency, or temperature for an Arrhenius model.
---
--- ```lua
--- print(aging.exponential{ alpha = 3, fstar = 2 }:mttf(2.6))
--- ```
---@param at number # GHz, with 0 for an idle node; or °C.
---@return number
function Model:mttf(at) end

--- Gives the GHz·s that a new node does in its life at a constant frequency.
---
--- ```lua
--- print(aging.exponential{ alpha = 3, fstar = 2 }:work(2.6))
--- ```
---@param f number # The frequency. Unit: GHz.
---@return number
function Model:work(f) end

return aging

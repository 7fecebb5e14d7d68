# The JAGS side of compare.py: Rscript jags.R CASE OUTPUT CHAINS SEED [MODULE]...
# Only JAGS's own work is timed, not R's start-up or the writing of draws.
suppressMessages(library(rjags))
args <- commandArgs(trailingOnly = TRUE)
setwd(args[1])
output <- args[2]
chains <- as.integer(args[3])
seed <- as.integer(args[4])
for (module in args[-(1:4)]) load.module(module, quiet = TRUE)

variables <- function(path) {
  found <- new.env()
  if (file.exists(path)) source(path, local = found)
  as.list(found)
}
case <- jsonlite::fromJSON("case.json")
data <- variables("data.R")
inits <- lapply(10L * seed + seq_len(chains), function(chain_seed) {
  c(variables("inits.R"), .RNG.name = "base::Mersenne-Twister", .RNG.seed = chain_seed)
})

start <- proc.time()
model <- jags.model("model.bug", data, inits, n.chains = chains, n.adapt = 0, quiet = TRUE)
# `adapt(n)` skips its iterations if no sampler adapts, so `update` runs both halves of warm-up.
update(model, case$jags$warmup %/% 2, progress.bar = "none")
invisible(adapt(model, 0, end.adaptation = TRUE))
update(model, case$jags$warmup %/% 2, progress.bar = "none")
draws <- coda.samples(model, case$monitor, case$jags$draws, progress.bar = "none")
spent <- proc.time() - start

seconds <- spent[["user.self"]] + spent[["sys.self"]]
writeLines(c(seconds, varnames(draws)), file.path(output, "jags.txt"))
writeBin(as.double(unlist(draws)), file.path(output, "jags.f64"))

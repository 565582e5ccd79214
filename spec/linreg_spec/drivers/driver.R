# Loads definitions and calls them. A request is one line of R, and a reply one line of JSON.
local({
  state <- new.env()
  standing <- attach(NULL, name = "linreg")  # found before the packages, and after the author's own

  quoted <- function(text) {
    sprintf('"%s"', gsub("[[:cntrl:]]", " ", gsub('(["\\\\])', "\\\\\\1", enc2utf8(text))))
  }
  json <- function(value) {
    joined <- function(parts) paste(parts, collapse = ",")
    if (is.null(value)) return("null")
    if (is.character(value) && length(value) == 1) return(quoted(value))
    if (isTRUE(value) || isFALSE(value)) return(tolower(value))
    if ((is.numeric(value) || is.logical(value)) && length(value) <= 2e6) {
      shape <- if (is.null(dim(value))) setdiff(length(value), 1) else dim(value)
      values <- paste(sprintf("%.17g", as.double(value)), collapse = " ")
      return(sprintf('{"$shape":[%s],"values":"%s"}', joined(shape), values))
    }
    if (inherits(value, "linreg.large")) return('{"$large":true}')
    if (is.character(value) && length(value) <= 50) value <- as.list(unname(value))
    if (!is.list(value)) return('{"$opaque":true}')
    parts <- vapply(value, json, "")
    if (is.null(names(value)) || !all(nzchar(names(value)))) sprintf('{"$items":[%s]}', joined(parts))
    else sprintf("{%s}", joined(sprintf("%s:%s", quoted(names(value)), parts)))
  }
  tell <- function(kind, id, step, value) {
    state$events <- c(state$events, sprintf('["%s",%d,%d,%s]', kind, id, step, json(value)))
  }
  variables <- function(names, frame, given = FALSE) {
    found <- list()
    for (name in names) try(silent = TRUE, {
      # To look at a default would work it out too early.
      local <- exists(name, frame, inherits = FALSE)
      if (given && local && eval(call("missing", as.name(name)), frame)) next
      value <- get(name, frame)
      if (max(length(value), prod(dim(value))) > 5000) value <- structure(list(), class = "linreg.large")
      if (local || !is.function(value)) found[name] <- list(value)
    })
    found
  }

  standing$.probe <- function(kind, id) {
    step <- state$steps[id]
    cut <- kind == "pass" && step >= state$cuts[id]
    if (kind == "pass") {
      state$steps[id] <- step + !cut
      if (!state$recording || !(cut || step %in% state$due)) return(cut)
    } else if (kind == "enter" && !state$recording) {
      return(FALSE)
    } else if (kind != "close") {
      state$steps[id] <- 0
      state$seen[id] <- state$seen[id] + 1
    }
    if (state$seen[id] <= state$runs) {
      wanted <- kind != "open" && (state$recording || id == state$reads)
      tell(kind, id, step, if (wanted) variables(state$names[[id]], parent.frame(), kind == "enter"))
    }
    cut
  }
  standing$.note <- function(loop, id, value) {
    if (state$recording && is.numeric(value) && length(value) == 1 && state$seen[id] < 6) {
      state$seen[id] <- state$seen[id] + 1
      tell("note", id, state$steps[loop], as.double(value))
    }
    value
  }
  inert <- c(ls("package:graphics"), "plot", "dev.new", "dev.off", "png", "pdf", "jpeg", "x11", "X11",
             "windows", "quartz", "View", "Sys.sleep", "readline", "setwd", "install.packages", "source")
  for (name in inert) standing[[name]] <- function(...) invisible(NULL)
  standing$`::` <- function(package, name) {
    named <- as.character(c(substitute(package), substitute(name)))
    if (named[1] == "graphics") standing$plot else getExportedValue(named[1], named[2])
  }
  standing$library <- standing$require <- function(package, ...) {
    name <- as.character(substitute(package))
    found <- suppressWarnings(base::require(name, character.only = TRUE, quietly = TRUE))
    if (!found) state$missing <- union(state$missing, name)
    found
  }

  run <- function(piece) {
    eval(parse(text = piece$text, srcfile = srcfilecopy(piece$file, piece$text), keep.source = TRUE),
         globalenv())
  }

  answer <- list(load = function(request) {
    state$names <- lapply(request$names, unlist)
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    set.seed(0)
    for (piece in request$pieces) try(run(piece))
    list()
  }, call = function(request) {
    list2env(request[c("recording", "cuts", "reads", "due", "runs")], state)
    state$seen <- state$steps <- numeric(length(request$cuts))
    list2env(as.list(request$globals), globalenv())
    on.exit(suppressWarnings(rm(list = as.character(request$shared), envir = globalenv())))
    reply <- list(printed = "")
    failed <- function(problem) {
      places <- Filter(Negate(is.null), lapply(sys.calls(), attr, "srcref"))
      text <- conditionMessage(problem)
      reply$error <<- list(
        message = text, stack = lapply(places, function(at) list(attr(at, "srcfile")$filename, at[1])),
        lacks = grepl("could not find function|not found$|no package called|cannot open", text))
    }
    warned <- function(problem) {
      if (grepl("multiple of", conditionMessage(problem))) reply$recycled <<- conditionMessage(problem)
      else reply$printed <<- conditionMessage(problem)
      invokeRestart("muffleWarning")
    }
    try(silent = TRUE, withCallingHandlers(error = failed, warning = warned, {
      if (is.null(request$statement)) {
        set.seed(0)
        reply$value <- do.call(gsub("`", "", request$name), request$args, envir = globalenv())
      } else {
        run(request$statement)
      }
      reply$globals <- variables(unlist(request$shared), globalenv())
    }))
    reply
  })

  requests <- file("stdin", "r", encoding = "UTF-8")
  options(device = function(...) grDevices::pdf(NULL))
  while (length(line <- readLines(requests, 1))) {
    # Apart from the author's names, which may include `c` or `matrix`.
    request <- eval(parse(text = line, keep.source = FALSE), baseenv())
    state$events <- character()
    printed <- file(nullfile(), "w")
    sink(printed)
    reply <- answer[[request$call]](request)
    while (sink.number()) sink()
    close(printed)
    reply$missing <- as.list(state$missing)
    cat(sprintf('{"id":%d,"result":%s,"events":[%s]}\n', request$id, json(reply),
                paste(state$events, collapse = ",")))
    flush(stdout())
  }
}, new.env(parent = as.environment("package:stats")))

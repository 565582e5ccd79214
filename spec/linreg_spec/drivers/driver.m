% Loads definitions and calls them. A request is one line of Octave, and a reply one line of JSON.
1;

function text = linreg_json(value)  % jsonencode loses digits
  each = @(items) strjoin(cellfun(@linreg_json, items(:)', "UniformOutput", false), ",");
  if ischar(value) && rows(value) <= 1
    text = jsonencode(value);
  elseif islogical(value) && isscalar(value)
    text = merge(value, "true", "false");
  elseif (isnumeric(value) || islogical(value)) && isreal(value) && numel(value) <= 2e6
    shape = merge(isscalar(value), "", sprintf("%d,", size(value))(1:end-1));
    text = sprintf('{"$shape":[%s],"values":"%s","dtype":"%s"}', shape, ...
                   sprintf("%.17g ", full(value)), merge(isa(value, "single"), "float32", "float64"));
  elseif iscell(value)
    text = ['{"$items":[' each(value) "]}"];
  elseif isstruct(value) && isscalar(value)
    text = "";
    for [part, key] = value
      text = [text ',"' key '":' linreg_json(part)];
    end
    text = ["{" text(2:end) "}"];
  else
    text = '{"$opaque":true}';
  end
end

function cut = linreg_probe(kind, id)
  global linreg
  cut = false;
  step = linreg.steps(id);
  switch kind
    case "pass"
      cut = step >= linreg.cuts(id);
      linreg.steps(id) += !cut;
      due = linreg.recording && linreg.seen(id) <= linreg.runs && (cut || any(step == linreg.due));
    case "close"
      due = linreg.seen(id) <= linreg.runs;
    otherwise
      linreg.steps(id) = 0;
      due = ++linreg.seen(id) <= linreg.runs && (linreg.recording || kind(1) == "o");
  end
  if !due, return; end
  variables = struct();
  if kind(1) != "o" && (linreg.recording || id == linreg.reads)
    for name = intersect(linreg.names{id}, evalin("caller", "who"))(:)'
      value = evalin("caller", name{1});
      variables.(name{1}) = value;
      if numel(value) > 5000, variables.(name{1}) = struct("$large", true); end
    end
  end
  linreg.events{end + 1} = sprintf('["%s",%d,%d,%s]', kind, id, step, linreg_json(variables));
end

function value = linreg_note(loop, id, value)
  global linreg
  if linreg.recording && isnumeric(value) && isscalar(value) && ++linreg.seen(id) <= 6
    linreg.events{end + 1} = sprintf('["note",%d,%d,%s]', id, linreg.steps(loop), linreg_json(value));
  end
end

function linreg_write(name, text)
  file = fopen([name ".m"], "w");
  fputs(file, text);
  fclose(file);
  clear("-f", name);
end

function reply = linreg_load(request)
  global linreg
  linreg.names = request.names;
  inert = {"clc", "drawnow", "get", "input", "keyboard", "more", "pause", "set", "waitbar"};
  for name = request.mentions
    place = file_in_loadpath([name{1} ".m"]);
    draws = ischar(place) && any(regexp(place, '[/\\]m[/\\](plot|image)[/\\].*(?<!grid)\.m$'));
    if draws || any(strcmp(name{1}, [inert, {"grid"}]))
      linreg_write(name{1}, "function varargout = f(varargin)\n varargout = cell(1, nargout);");
    end
  end
  cellfun(@(piece) linreg_write(piece.name, piece.text), request.pieces);
  rehash();
  evalin("base", "clear -variables -exclusive linreg*");
  rand("state", 0); randn("state", 0);
  reply = struct();
end

function linreg_set(linreg_name, linreg_value)
  eval(["global " linreg_name "; " linreg_name " = linreg_value;"]);
end

function linreg_value = linreg_get(linreg_name)
  eval(["global " linreg_name "; linreg_value = " linreg_name ";"]);
end

function reply = linreg_call(request)
  global linreg linreg_watching
  linreg.recording = request.recording;
  linreg.cuts = request.cuts;
  linreg.reads = request.reads;
  linreg.due = request.due;
  linreg.runs = request.runs;
  linreg.seen = linreg.steps = zeros(size(request.cuts));
  linreg_watching = request.recording || any(isfinite(request.cuts));
  for [value, name] = request.globals, linreg_set(name, value); end
  lastwarn("");
  reply = struct("globals", struct());
  try
    if isfield(request, "statement")
      evalc('evalin("base", request.statement.text)');
      return;
    end
    rand("state", 0); randn("state", 0);
    results = cell(1, request.results);
    printed = evalc("[results{:}] = feval(request.name, request.args{:});");
    reply.printed = __u8_validate__([printed(max(1, end - 500):end) " "]);
    if isscalar(results), reply.value = results{1}; elseif numel(results), reply.value = results; end
    for name = request.shared, reply.globals.(name{1}) = linreg_get(name{1}); end
  catch failure
    stack = arrayfun(@(frame) {frame.name, frame.line}, failure.stack, "UniformOutput", false);
    lacks = any(regexp(failure.identifier, "undefined-function")) || any(regexp(failure.message, ...
      "^parse error|unable to find file|not installed|not yet implemented|[Pp]ermission denied"));
    reply.error = struct("message", failure.message, "lacks", lacks, "stack", {flipud(stack(:))});
  end
end

function linreg_answer()
  global linreg
  try, line = builtin("input", "", "s"); catch, exit(); end  % fgetl would wait for the line after
  request = eval(line);
  linreg.events = {};
  reply = linreg_json(feval(["linreg_" request.call], request));
  printf('{"id":%d,"result":%s,"events":[%s]}\n', request.id, reply, strjoin(linreg.events, ","));
  fflush(stdout);
end

% A script's statements are run here, so every variable has a name of ours.
global linreg linreg_watching
warning("off", "Octave:shadowed-function");
warning("off", "Octave:function-name-clash");
silent_functions(true);
crash_dumps_octave_core(false);
while true
  linreg_answer();
end

% linreg-spec check --exec 'octave-cli --quiet --norc driver.m FOLDER [single|multi]'
% FOLDER holds the course's files, unedited. Where it has both forms of a function, problems of one
% feature go to the single-variable form and the rest to the Multi form, unless one form is named.
1;

function text = encode(value)  % jsonencode loses digits, and makes tiny numbers 0
  if isstruct(value)
    pair = @(key) ['"' key '":' encode(value.(key))];
    text = ["{" strjoin(cellfun(pair, fieldnames(value)', "UniformOutput", false), ",") "}"];
  elseif isempty(value)
    text = "[]";
  else
    row = strjoin(repmat({"%.17g"}, 1, columns(value)), ",");
    if !iscolumn(value), row = ["[" row "]"]; end
    text = ["[" sprintf([row ","], value.')(1:end-1) "]"];
    text = strrep(regexprep(text, '(NaN|-?Inf)', '"$1"'), "Inf", "Infinity");
  end
end

function value = numbers(texts)  % a list becomes a column, and a list of rows a matrix
  if iscell(texts) && iscell(texts{1}), texts = [texts{:}]'; end
  value = str2double(texts);
end

function r = answer(call, a, files)
  if strcmp(call, "echo"), r = a.value; return; end
  f = files.(call){merge(columns(a.X) == 2, 1, numel(files.(call)))};
  switch call
    case "cost",   r = feval(f, a.X, a.y, a.theta);
    case "fit",    [r.theta, r.costs] = feval(f, a.X, a.y, a.theta, a.alpha, a.max_iterations);
    case "solve",  r.theta = feval(f, a.X, a.y);
    case "zscore", [r.scaled, r.offset, r.scale] = feval(f, a.X);
  end
end

cd(argv(){1});
forms = struct("both", {{"", "Multi"}}, "single", {{""}}, "multi", {{"Multi"}}).([argv(); "both"]{2});
present = @(names) names(isfile(strcat(names, ".m")));
files = struct("cost", {present(strcat("computeCost", forms))}, "solve", {present({"normalEqn"})}, ...
               "fit", {present(strcat("gradientDescent", forms))}, "zscore", {present({"featureNormalize"})});
lacks_multi = @(names) !isempty(names) && !endsWith(names{end}, "Multi");
greeting = struct("protocol", 1, "roles", {fieldnames(files)(!structfun(@isempty, files))}, ...
                  "domain", merge(lacks_multi(files.cost) || lacks_multi(files.fit), "one-feature", "ones-first"), ...
                  "fit_takes", {{"theta", "alpha", "max_iterations"}});

while true
  try, line = input("", "s"); catch, break; end  % fgetl would wait for the line after
  % jsondecode can miss a number's last bit, so numbers pass through it as text.
  request = jsondecode(regexprep(line, '(?<=[:,[])(-?\d[\d.e+-]*)', '"$1"'));
  args = structfun(@numbers, request.args, "UniformOutput", false);
  try
    if strcmp(request.call, "hello")
      reply = ['"result":' jsonencode(greeting)];
    else
      fputs(stderr, evalc("result = answer(request.call, args, files);"));  % stdout is for replies
      reply = ['"result":' encode(result)];
    end
  catch failure
    reply = ['"error":' jsonencode(failure.message)];
  end
  printf('{"id":%s,%s}\n', request.id, reply);
  fflush(stdout);
end

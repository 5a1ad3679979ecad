function varargout = matport_capture(file, func, varargin)
%MATPORT_CAPTURE Call a function and record the call for `matport check`.
%   model_out = matport_capture('case.mat', @SMM_EM, X, model_in, conf)
%   returns what SMM_EM(X, model_in, conf) returns, and saves the inputs and
%   all the outputs in case.mat. An error is recorded and then raised again.
%
%   params = matport_capture('case.mat', @bd_vmfmm, vectors, 15, 'seed', 1)
%   makes the call on the random stream of MATLAB's rng(1), in Octave too, and
%   then puts the caller's stream back.
%
%   For Initialization, the case also records each call of randperm and kmeans.
%   To see them, a temporary folder with two stand-ins, which pass the calls
%   on, is on the path for the length of the call.
%
%   A case that is too large for a -v7 file is saved as -v7.3.

if nargin < 2 || ~isa(func, 'function_handle')
    error('matport:capture', 'Usage: matport_capture(''case.mat'', @SMM_EM, X, model_in, conf)');
end
fn = regexprep(func2str(func), '^@', '');
if ~isvarname(fn)
    error('matport:capture', 'Pass the function itself, such as @SMM_EM, not an anonymous one.');
end
file = char(file);
folder = fileparts(file);
if ~isempty(folder) && ~exist(folder, 'dir')
    error('matport:capture', 'The folder %s does not exist.', folder);
end

in_octave = exist('OCTAVE_VERSION', 'builtin') ~= 0;
if in_octave
    record.producer = ['GNU Octave ' version];
else
    record.producer = ['MATLAB ' version];
end
record.fn = fn;
inputs = with_chars(varargin);
if numel(inputs) >= 2 && ischar(inputs{end - 1}) && strcmpi(inputs{end - 1}, 'seed')
    record.seed = inputs{end};
    inputs = inputs(1:end - 2);
    restore = seed_stream(record.seed, in_octave); %#ok<NASGU>
    record.seed = double(record.seed);
end
record.inputs = inputs;

outputs = cell(1, max([nargout(fn), -nargout(fn) - 1, nargout, 1]));
failure = [];
watched = numel(inputs) == 3 && isnumeric(inputs{2}) && isfield(inputs{3}, 'Initialization');
if watched
    stop_watching = watch_draws(); %#ok<NASGU>
end
try
    [outputs{:}] = func(varargin{1:numel(inputs)});
catch failure
    outputs = cell(1, 0);
    record.error = failure.message;
    record.error_id = failure.identifier;  % the message may be translated
end
record.outputs = with_chars(outputs);
if watched
    record.draws = with_chars(draws_seen());
    clear stop_watching
end
try
    save_case(file, record, in_octave);
catch unsaved
    % The call may have taken hours, so its result is still returned.
    warning('matport:capture', 'The case %s was not saved: %s', file, unsaved.message);
end
if ~isempty(failure)
    rethrow(failure);
end
varargout = outputs(1:max(nargout, 1));
end

function value = with_chars(value)
% A "string" is stored as an object, which only some readers know.
if isa(value, 'string') && isscalar(value)
    value = char(value);
elseif iscell(value)
    value = cellfun(@with_chars, value, 'UniformOutput', false);
elseif isstruct(value) && isscalar(value)
    value = structfun(@with_chars, value, 'UniformOutput', false);
end
end

function stop = watch_draws()
% Until the result is cleared, calls of randperm and kmeans go through pass_on.
global matport_watch
folder = tempname();
mkdir(folder);
matport_watch = struct('folder', folder, 'pass_on', @pass_on, 'draws', {cell(1, 0)});
for name = {'randperm', 'kmeans'}
    file = fopen(fullfile(folder, [name{1} '.m']), 'w');
    fprintf(file, 'function varargout = %s(varargin)\nglobal matport_watch\n', name{1});
    fprintf(file, 'varargout = matport_watch.pass_on(''%s'', varargin, nargout);\n', name{1});
    fclose(file);
end
add_quietly(folder);
stop = onCleanup(@() remove_stand_ins(folder));
end

function outputs = pass_on(name, inputs, count)
% With the stand-ins off the path, the name means the real function again.
global matport_watch
folder = matport_watch.folder;
rmpath(folder);
put_back = onCleanup(@() add_quietly(folder)); %#ok<NASGU>
outputs = cell(1, max(count, 1));
[outputs{:}] = feval(name, inputs{:});
matport_watch.draws{end + 1} = struct('fn', name, 'inputs', {inputs}, 'outputs', {outputs});
end

function draws = draws_seen()
global matport_watch
draws = matport_watch.draws;
end

function add_quietly(folder)
% Both programs warn when a folder hides one of their own functions.
previous = [warning('off', 'MATLAB:dispatcher:nameConflict'), ...
    warning('off', 'Octave:shadowed-function')];
addpath(folder);
warning(previous);
end

function remove_stand_ins(folder)
rmpath(folder);
delete(fullfile(folder, 'randperm.m'), fullfile(folder, 'kmeans.m'));
rmdir(folder);
clear global matport_watch
end

function save_case(file, record, in_octave)
% Under -v7, MATLAB leaves out a variable of 2 GB with only a warning.
held = whos('record');
small = held.bytes < 2e9;
if in_octave && small
    save('-v7', file, '-struct', 'record');
elseif in_octave
    error('matport:capture', 'it is over 2 GB, and Octave cannot write -v7.3');
elseif small
    save(file, '-struct', 'record', '-v7');
else
    save(file, '-struct', 'record', '-v7.3');
end
end

function restore = seed_stream(seed, in_octave)
if ~isnumeric(seed) || ~isscalar(seed) || seed < 0 || seed >= 2^32 || seed ~= floor(seed)
    error('matport:capture', 'The seed must be a whole number from 0 to 2^32 - 1.');
end
if ~in_octave
    previous = rng;
    restore = onCleanup(@() rng(previous));
    rng(double(seed), 'twister');
    return
end
% Octave has the same generator but seeds it differently, so build its 624 words here.
previous = rand('twister');
restore = onCleanup(@() rand('twister', previous));
words = zeros(624, 1, 'uint64');
words(1) = double(seed) + 5489 * (seed == 0);
for i = 1:623
    mixed = bitxor(words(i), bitshift(words(i), -30));
    words(i + 1) = bitand(uint64(1812433253) * mixed + uint64(i), uint64(4294967295));
end
rand('twister', [double(words); 1]);
end

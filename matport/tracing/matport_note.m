function never = matport_note(number, name, value, varargin)
%MATPORT_NOTE Write down what an instrumented copy of a .m file does.
%   matport_note('start', file, [values seconds]) and matport_note('stop') go
%   around a call, which is cut short after that many values or seconds.
%   matport_note(n) says that statement n is about to run, and matport_note(-n)
%   that the block under it was entered. matport_note(n, name, value, i, j, ...)
%   says that statement n has assigned value(i, j, ...), or all of the value.
%
%   Each note is a row of doubles: n, four lengths, and then that many numbers
%   each of the name, the size, the assigned places and their values. There are
%   -1 places if all of the value was assigned. records.py reads them.

persistent file file_name notes_left values_left started most_seconds busy
MOST_NOTES = 120000;

if nargout > 0
    never = false;
end
if ischar(number)
    mlock  % so that a "clear all" in the audited code does not reach the variables above
    if ~isempty(file) && ~isempty(fopen(file))
        fclose(file);
    end
    file = [];
    if strcmp(number, 'start')
        file_name = name;
        file = fopen(file_name, 'w', 'ieee-le');
        values_left = value(1);
        most_seconds = value(2);
        started = tic;
    end
    notes_left = MOST_NOTES;
    busy = false;
    return
end
if busy
    return
end
notes_left = notes_left - 1;
if notes_left < 0 || values_left < 0 || toc(started) > most_seconds
    error('matport:cutShort', 'The run was too long to note.');
end
if isempty(fopen(file))  % the audited code has closed all files
    file = fopen(file_name, 'a', 'ieee-le');
end
if nargin == 1
    fwrite(file, [number 0 0 -1 0], 'double');
    return
end

shape = size(value);
places = [];
count = -1;
if nargin > 3 && (isnumeric(value) || islogical(value))
    try
        every = reshape(1:numel(value), shape);
        places = every(varargin{:});
        value = value(places);
        count = numel(places);
    catch
        % The statement has made the variable smaller, so all of it is noted.
    end
end
if ~(isa(value, 'double') && isreal(value)) || issparse(value)
    busy = true;  % a function handle may run instrumented code
    value = numbers(value);
    busy = false;
end
values_left = values_left - numel(value) - numel(places);
lengths = [numel(name), numel(shape), count, numel(value)];
fwrite(file, [number, lengths, double(name), shape, places(:).', value(:).'], 'double');
end

function x = numbers(value)
% A function stands for its values at three points, and a struct for its fields in name order.
% Complex numbers become NaN, and anything else, such as text or an object, has no numbers.
x = [];
if isnumeric(value) || islogical(value)
    x = full(double(value(:)));
    x(imag(x) ~= 0) = NaN;
    x = real(x);
elseif isstruct(value)
    x = numbers(struct2cell(orderfields(value)));
elseif iscell(value)
    parts = cellfun(@numbers, value(:), 'UniformOutput', false);
    x = vertcat(parts{:});
elseif isa(value, 'function_handle') && strncmp(func2str(value), '@(', 2)
    try
        if nargin(value) == 1
            x = numbers(arrayfun(value, [0.5 3 20]));
        end
    catch
        % It is not a function of one number.
    end
end
end

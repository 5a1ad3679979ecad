function matport_run
%MATPORT_RUN Make the calls that matport has prepared in this file's folder.
%   Each call leaves a case file in the folder "results". Afterwards, give this
%   folder to "matport audit".
%
%   If a call never ends, stop it with Ctrl-C and run this again. It goes on
%   where it left off, without the function that it was stuck in.

home = fileparts(mfilename('fullpath'));
if any(home == pathsep)
    error('matport:folder', 'No folder with "%s" in its name can go on the path: %s', pathsep, home);
end
before = {path, pwd, warning};
restore = onCleanup(@() put_back(before{:})); %#ok<NASGU>
warning('off', 'all');
cd(home);
addpath(home);
if exist('OCTAVE_VERSION', 'builtin')
    load_package('statistics');
    load_package('image');
end

prepared = load(fullfile(home, 'jobs.mat'));
stuck = {};
code = '';
for i = 1:numel(prepared.jobs)
    job = prepared.jobs{i};
    result = fullfile(home, 'results', job.name);
    if exist([result '.started'], 'file')
        if ~exist([result '.ended'], 'file')
            stuck{end + 1} = job.code; %#ok<AGROW>
        end
    elseif ~any(ismember(job.needs, stuck))
        if ~strcmp(job.code, code)
            switch_code(home, code, job.code);
            code = job.code;
            fprintf('%s (call %d of %d)\n', job.fn, i, numel(prepared.jobs));
        end
        write_text([result '.started'], '');
        problem = make_call(job, result);
        cd(home);
        write_text([result '.ended'], problem);
    end
end
fprintf('Done. Now give this folder to "matport audit".\n');
end

function problem = make_call(job, result) %#ok<INUSL>
% The call's own errors go into its case file. Returns the reason if there is no such file.
problem = '';
lastwarn('');
if job.traced
    matport_note('start', [result '.notes'], [job.most_values, job.most_seconds]);
end
try
    evalc('matport_capture([result ''.mat''], str2func(job.entry), job.args{:});');
    problem = lastwarn;
catch failure
    problem = failure.message;
end
if job.traced
    matport_note('stop');
end
if exist([result '.mat'], 'file')
    problem = '';
end
end

function switch_code(home, old, new)
% Different folders may hold different files of one name, so forget those that were read.
if ~isempty(old)
    rmpath(fullfile(home, old));
end
addpath(fullfile(home, new));
files = dir(fullfile(home, new));
for i = 1:numel(files)
    [~, name, extension] = fileparts(files(i).name);
    if strcmp(extension, '.m')
        forget(name);
    end
end
end

function forget(matport_name)
clear(matport_name);
end

function load_package(name)
try
    pkg('load', name);
catch
    % A call that needs the package will say which function it lacks.
end
end

function write_text(name, text)
file = fopen(name, 'w');
fprintf(file, '%s', text);
fclose(file);
end

function put_back(old_path, old_folder, old_warnings)
path(old_path);
cd(old_folder);
warning(old_warnings);
end

-- slurm-yield's submit filter. `syield-pool generate` puts the table `site` in front of it.
--
-- It changes a job only where it knows that the job can still run, and it never rejects one.

local NO_LIMIT = math.huge

---- Text ----------------------------------------------------------------------------------------

local function split(text)
    local words = {}
    for word in (text or ""):gmatch("[^, ]+") do
        words[#words + 1] = word
    end
    return words
end

local function set_of(list)
    local set = {}
    for _, item in ipairs(list) do
        set[item] = true
    end
    return set
end

local function append_new(list, item)
    if not set_of(list)[item] then
        list[#list + 1] = item
    end
end

local MAX_HOSTS = 65536

local function spell_out(pattern, names)
    local head, ranges, tail = pattern:match("^(.-)%[(.-)%](.*)$")
    if not head then
        names[#names + 1] = pattern
        return
    end
    for first, last in ranges:gmatch("(%d+)%-?(%d*)") do
        for number = tonumber(first), tonumber(last) or tonumber(first) do
            assert(#names < MAX_HOSTS, "a list of nodes is too long")
            spell_out(head .. ("%0" .. #first .. "d"):format(number) .. tail, names)
        end
    end
end

-- The names in a hostlist, such as desk[01-05],lab7.
local function hosts(list)
    local names = {}
    local shielded = (list or ""):gsub("%b[]", function(ranges) return (ranges:gsub(",", ";")) end)
    for _, pattern in ipairs(split(shielded)) do
        spell_out(pattern, names)
    end
    return names
end

---- What a job asks for -------------------------------------------------------------------------

-- Slurm marks an unset number with a value near the top of its type.
local function number(value, unset)
    return value and value < unset and value or nil
end

local function short(value)
    return number(value, slurm.NO_VAL16)
end

local function long(value)
    return number(value, slurm.NO_VAL)
end

local function text(value)
    return value ~= "" and value or nil
end

-- Slurm's releases write gpu:2, gres:gpu:a100:2, gres/gpu:2 or gres/gpu=2.
local function parse_gres(item)
    local name = item:gsub("^gres[:/]", "")
    local counted, count = name:match("^(.-)[:=](%d+)$")
    return counted or name, tonumber(count) or 1
end

local function gres_of(desc)
    local wanted, gpu = {}, false
    for _, per in ipairs({"node", "job", "task", "socket"}) do
        for _, item in ipairs(split(desc["tres_per_" .. per])) do
            local name, count = parse_gres(item)
            if count > 0 and name ~= "cpu" and name ~= "none" then
                wanted[#wanted + 1] = {name = name, count = count, per = per}
                gpu = gpu or name:match("^[^:]*") == "gpu"
            end
        end
    end
    return wanted, gpu
end

-- Options whose effect on placement is not worked out here.
local function is_intricate(desc)
    return short(desc.sockets_per_node) or short(desc.cores_per_socket)
        or short(desc.threads_per_core) or short(desc.ntasks_per_socket)
        or short(desc.ntasks_per_core) or short(desc.ntasks_per_tres)
        or text(desc.cpus_per_tres) or text(desc.mem_per_tres) or text(desc.tres_per_socket)
        or text(desc.batch_features) or desc.contiguous == 1
        or (desc.features or ""):find("[%[%]*!]")
end

local function read_job(desc)
    local job = {
        desc = desc,
        batch = desc.script ~= nil,
        nodes = long(desc.min_nodes),
        tasks = long(desc.num_tasks),
        tasks_per_node = short(desc.ntasks_per_node),
        task_cpus = short(desc.cpus_per_task) or 1,
        least_cpus = short(desc.pn_min_cpus) or 1,
        exclusive = short(desc.shared) and desc.shared ~= slurm.JOB_SHARED_OK,
        required = hosts(desc.req_nodes),
        excluded = set_of(hosts(desc.exc_nodes)),
        words = set_of(split(desc.comment)),
        intricate = is_intricate(desc),
        notes = {},
    }
    if job.tasks_per_node == 0 then
        job.tasks_per_node = nil
    end
    job.least_nodes = math.max(job.nodes or 1, #job.required)
    job.most_nodes = long(desc.max_nodes) ~= 0 and long(desc.max_nodes) or NO_LIMIT
    job.requeueable = job.batch and (short(desc.requeue) or (site.requeue and 1)) == 1
    job.gres, job.gpu = gres_of(desc)
    return job
end

-- With no count of nodes there is one; with a count, the tasks spread evenly.
local function cpus_per_node(job)
    local spread = job.tasks and math.ceil(job.tasks / math.max(job.nodes or 1, 1))
    local tasks = math.min(spread or job.tasks_per_node or 1, job.tasks_per_node or NO_LIMIT)
    return math.max(tasks * job.task_cpus, job.least_cpus)
end

local function note(job, format, ...)
    job.notes[#job.notes + 1] = format:format(...)
end

---- Where a job fits ----------------------------------------------------------------------------

-- Slurm shows a filter no nodes, so they come from `site`, in kinds whose nodes are alike.
local kind_of = {}
for _, kind in ipairs(site.kinds) do
    kind.names = hosts(kind.nodes)
    kind.has = set_of(split(kind.features))
    for _, name in ipairs(kind.names) do
        kind_of[name] = kind
    end
end

local censuses = {}

-- A partition's nodes as they are now, and how many there are of each kind.
local function census(partition)
    local list = partition.nodes or ""
    local known = censuses[partition.name]
    if not known or known.list ~= list then
        known = {list = list, has = set_of(hosts(list)), kinds = {}}
        for name in pairs(known.has) do
            local kind = kind_of[name]
            if kind then
                known.kinds[kind] = (known.kinds[kind] or 0) + 1
            else
                known.strangers = true
            end
        end
        censuses[partition.name] = known
    end
    return known
end

-- As in Slurm, & and | have the same precedence and are read from the left.
local function satisfies(kind, constraint)
    local flat = constraint:gsub("%b()", function(group)
        return satisfies(kind, group:sub(2, -2)) and "+" or "?"
    end)
    local result = true
    for operator, feature in ("&" .. flat):gmatch("([&|,])([^&|,]+)") do
        local has = feature == "+" or kind.has[feature]
        if operator == "|" then
            result = result or has
        else
            result = result and has
        end
    end
    return result
end

-- Megabytes for each CPU, or else for each node, where 0 is all of it.
local function memory_of(job, partition)
    if job.desc.min_mem_per_node == 0 then
        return nil, 0
    end
    for _, pair in ipairs({{job.desc.min_mem_per_cpu, job.desc.min_mem_per_node},
                           {partition.def_mem_per_cpu, partition.def_mem_per_node},
                           {site.DefMemPerCPU, site.DefMemPerNode}}) do
        if (long(pair[1]) or 0) > 0 then
            return pair[1], nil
        elseif (long(pair[2]) or 0) > 0 then
            return nil, pair[2]
        end
    end
    return nil, 0
end

local function tasks_by_gres(kind, job)
    local tasks = NO_LIMIT
    for _, gres in ipairs(job.gres) do
        local has = kind.gres[gres.name] or 0
        if has < (gres.per == "job" and 1 or gres.count) then
            return 0
        elseif gres.per == "task" then
            tasks = math.min(tasks, math.floor(has / gres.count))
        end
    end
    return tasks
end

-- How many of the job's tasks a node of this kind holds.
local function room_on(kind, job, partition)
    local per_cpu, per_node = memory_of(job, partition)
    local open = math.min(kind.cpus, long(partition.max_cpus_per_node) or NO_LIMIT)
    local cpus = math.min(open, per_cpu and math.floor(kind.memory / per_cpu) or NO_LIMIT)
    local tasks = math.min(math.floor(cpus / job.task_cpus), job.tasks_per_node or NO_LIMIT,
                           tasks_by_gres(kind, job))
    local suits = cpus >= math.max(job.least_cpus, job.exclusive and kind.cpus or 0)
        and kind.memory >= (per_node or 0)
        and tasks >= math.min(job.tasks_per_node or 1, job.tasks or NO_LIMIT)
        and kind.disk >= (long(job.desc.pn_min_tmp_disk) or 0)
        and (job.intricate or satisfies(kind, job.desc.features or ""))
    return suits and tasks or 0
end

-- The kinds of the partition that can take a part of the job, roomiest first.
local function offers_in(job, partition, admits)
    local known, offers = census(partition), {}
    for kind, count in pairs(known.kinds) do
        local room = admits(kind) and room_on(kind, job, partition) or 0
        for name in pairs(job.excluded) do
            count = count - (known.has[name] and kind_of[name] == kind and 1 or 0)
        end
        if room > 0 and count > 0 then
            offers[#offers + 1] = {kind = kind, room = room, count = count}
        end
    end
    table.sort(offers, function(a, b) return a.room > b.room end)
    return offers
end

local function is_enough(offers, job, most_nodes)
    local nodes, tasks, gres = 0, 0, {}
    for _, offer in ipairs(offers) do
        local count = math.min(offer.count, most_nodes - nodes)
        nodes, tasks = nodes + count, tasks + count * offer.room
        for index, wanted in ipairs(job.gres) do
            gres[index] = (gres[index] or 0) + count * offer.kind.gres[wanted.name]
        end
    end
    for index, wanted in ipairs(job.gres) do
        if (gres[index] or 0) < wanted.count then
            return false
        end
    end
    return nodes >= math.max(job.least_nodes, 1) and tasks >= (job.tasks or 1)
end

local function has_required(job, partition, admits)
    for _, name in ipairs(job.required) do
        local kind = kind_of[name]
        if not census(partition).has[name]
            or (kind and not (admits(kind) and room_on(kind, job, partition) > 0)) then
            return false
        end
    end
    return true
end

local function is_listed(name, allowed, denied)
    if text(allowed) and allowed:upper() ~= "ALL" then
        return set_of(split(allowed))[name or ""]
    end
    return not set_of(split(denied))[name or ""]
end

local PARTITION_UP = 3
local NEEDS_RESERVATION = 16

local function is_open_to(job, partition)
    local desc = job.desc
    return partition.state_up == PARTITION_UP
        and math.floor(partition.flags / NEEDS_RESERVATION) % 2 == 0
        and (long(desc.time_min) or long(desc.time_limit) or 0) <= partition.max_time
        and (desc.time_limit ~= slurm.INFINITE or partition.max_time == slurm.INFINITE)
        and job.least_nodes >= partition.min_nodes
        and (job.most_nodes == NO_LIMIT or job.most_nodes <= partition.max_nodes)
        and is_listed(desc.account or desc.default_account, partition.allow_accounts,
                      partition.deny_accounts)
        and is_listed(desc.qos or desc.default_qos or "normal", partition.allow_qos,
                      partition.deny_qos)
        and (not text(partition.allow_alloc_nodes)
             or set_of(hosts(partition.allow_alloc_nodes))[desc.alloc_node or ""])
end

local function is_within_memory_limit(job, partition)
    local per_cpu, per_node = memory_of(job, partition)
    local cpus = cpus_per_node(job)
    local needed = per_cpu and per_cpu * cpus or (per_node > 0 and per_node or NO_LIMIT)
    local cpu_limit = partition.max_mem_per_cpu or site.MaxMemPerCPU
    local node_limit = partition.max_mem_per_node or 0
    return (cpu_limit == 0 or needed <= cpu_limit * cpus)
        and (node_limit == 0 or needed <= node_limit or needed == NO_LIMIT)
end

local function any_kind()
    return true
end

local NO, MAYBE, YES = 0, 1, 2

-- Whether the partition could ever run the job, on the kinds of node that `admits` passes.
local function fit(job, partition, admits, most_nodes)
    admits = admits or any_kind
    if not partition then
        return NO
    end
    local most = math.min(most_nodes or NO_LIMIT, job.most_nodes, partition.max_nodes)
    if not (has_required(job, partition, admits)
            and is_enough(offers_in(job, partition, admits), job, most)) then
        return census(partition).strangers and MAYBE or NO
    end
    if not is_open_to(job, partition) then
        return NO
    end
    return (job.intricate or not is_within_memory_limit(job, partition)) and MAYBE or YES
end

-- One of the job's partitions is enough, but under EnforcePartLimits=ALL it must fit in each.
local function overall_fit(job, partitions, admits, most_nodes)
    local overall
    for _, name in ipairs(job.partitions) do
        local here = fit(job, partitions[name], admits, most_nodes)
        overall = (site.every_partition and math.min or math.max)(overall or here, here)
    end
    return overall or NO
end

local function may_add(job, partition)
    return fit(job, partition) >= (site.every_partition and YES or MAYBE)
end

---- Groups --------------------------------------------------------------------------------------

-- Slurm shows the filter only the partitions that the job's user may use. Root may use all.
local function groups_of(job, partitions)
    local groups = {}
    for _, name in ipairs(job.desc.user_id ~= 0 and site.groups or {}) do
        groups[#groups + 1] = partitions[name] and name
    end
    return groups
end

-- Puts the user's groups in place of the job's partitions. Those stay too, if it may not fit.
local function go_home(job, partitions)
    local home, sure = {}, false
    for _, name in ipairs(groups_of(job, partitions)) do
        home[#home + 1] = may_add(job, partitions[name]) and name or nil
        sure = sure or fit(job, partitions[name]) == YES
    end
    if not sure and (#home == 0 or overall_fit(job, partitions) ~= NO) then
        for _, name in ipairs(job.partitions) do
            append_new(home, name)
        end
    end
    job.partitions = home
end

local function keep_from_scavenging(job, partitions, why)
    local asked, others = job.partitions, {}
    for _, name in ipairs(asked) do
        others[#others + 1] = name ~= site.scavenge and name or nil
    end
    job.partitions = others
    if #others == 0 then
        go_home(job, partitions)
    end
    if overall_fit(job, partitions) == NO then
        job.partitions = asked
        note(job, "this job fits only in %s, where it may be preempted", site.scavenge)
    else
        note(job, "not in %s, since %s", site.scavenge, why)
    end
end

-- In a list of partitions Slurm overlooks AllowGroups, unless EnforcePartLimits is set.
local function drop_foreign_groups(job, partitions)
    local is_group, kept = set_of(site.groups), {}
    for _, name in ipairs(job.partitions) do
        kept[#kept + 1] = (partitions[name] or not is_group[name]) and name or nil
    end
    job.partitions = #kept > 0 and kept or {job.partitions[1]}
end

local function route_group(job, partitions)
    drop_foreign_groups(job, partitions)
    local why_not = (not job.requeueable and "the job cannot be requeued")
        or (job.words["no-scavenge"] and "you opted out")
    local spills = not job.named and #groups_of(job, partitions) > 0
    if spills then
        go_home(job, partitions)
    end
    local asked = set_of(job.partitions)
    for _, name in ipairs(site.groups) do
        spills = spills or (asked[name] and partitions[name])
    end
    if why_not and asked[site.scavenge] then
        keep_from_scavenging(job, partitions, why_not)
    elseif spills and not why_not and may_add(job, partitions[site.scavenge]) then
        append_new(job.partitions, site.scavenge)
        note(job, "in %s it may be requeued; --comment=no-scavenge opts out", site.scavenge)
    end
end

---- GPU jobs and small jobs ---------------------------------------------------------------------

local function is_pilot(user, group)
    return not site.pilots or set_of(site.pilots.users)[user] or set_of(site.pilots.groups)[group]
end

local function route_gpu(job, partitions)
    local given = {}
    for _, name in ipairs(job.partitions) do
        local there = fit(job, partitions[site.gpu[name] or ""])
        local moves = there == YES or (there == MAYBE and fit(job, partitions[name]) == NO)
        append_new(given, moves and site.gpu[name] or name)
    end
    job.partitions = given
end

-- MaxCPUsPerNode binds every node of a partition, so the job also keeps the one it asked for.
local function route_small(job, partitions)
    if job.exclusive or cpus_per_node(job) > site.small_cpus then
        return
    end
    for index = 1, #job.partitions do
        local spare = site.small[job.partitions[index]]
        if spare and fit(job, partitions[spare]) == YES then
            append_new(job.partitions, spare)
        end
    end
end

---- Desktops ------------------------------------------------------------------------------------

local function is_dedicated(kind)
    return not kind.desktop
end

-- Only those that Slurm has now: an unknown name would get the job rejected.
local function desktops_within_reach(job, partitions)
    local lists = {}
    for _, name in ipairs(job.partitions) do
        local known = partitions[name] and census(partitions[name])
        for _, kind in ipairs(known and site.kinds or {}) do
            local count = kind.desktop and known.kinds[kind]
            if count == #kind.names then
                append_new(lists, kind.nodes)
            elseif count then
                for _, node in ipairs(kind.names) do
                    lists[#lists + 1] = known.has[node] and node or nil
                end
            end
        end
    end
    return text(table.concat(lists, ","))
end

local function why_no_desktops(job, partitions)
    if job.words["desktops-ok"] then
        return nil
    end
    local spans = job.least_nodes > 1 or overall_fit(job, partitions, any_kind, 1) == NO
    return (not job.batch and "it is interactive")
        or (spans and "it needs several nodes")
        or (not job.requeueable and "it cannot be requeued")
end

local function keep_off_desktops(job, partitions)
    local desktops = desktops_within_reach(job, partitions)
    local opted_out = job.words["no-desktops"]
    local why = desktops and (opted_out and "you opted out" or why_no_desktops(job, partitions))
    if not why then
        return
    end
    if overall_fit(job, partitions, is_dedicated) < (opted_out and MAYBE or YES) then
        return note(job, "this job may need a desktop, where the owner's return pauses it")
    end
    local own = text(job.desc.exc_nodes)
    job.desc.exc_nodes = own and own .. "," .. desktops or desktops
    note(job, "kept off the desktops, since %s%s", why,
         opted_out and "" or "; --comment=desktops-ok allows them")
end

---- Fast and slow nodes -------------------------------------------------------------------------

-- Slurm tries a preference in place of the constraint, so it must repeat that. And it rejects or
-- holds a job whose preference can never be met.
local function prefer_nodes(job, partitions)
    local desc = job.desc
    local feature = site.prefers[job.batch and "batch" or "interactive"]
    if not feature or text(desc.prefer) or (short(desc.immediate) or 0) > 0 then
        return
    end
    -- It would try the preferred nodes of other groups before the rest of its own.
    if #job.partitions > 1 and set_of(job.partitions)[site.scavenge or ""] then
        return
    end
    local function admits(kind)
        return kind.has[feature] and not kind.desktop
    end
    if overall_fit(job, partitions, admits) ~= YES then
        return
    end
    desc.prefer = text(desc.features) and desc.features .. "&" .. feature or feature
    note(job, "prefers %s nodes", feature)
end

---- Slurm's calls -------------------------------------------------------------------------------

local function default_partitions(partitions)
    for name, partition in pairs(partitions) do
        if partition.flag_default == 1 then
            return {name}
        end
    end
    return {}
end

local function filter(desc, partitions)
    -- A reservation chooses the nodes, and the parts of a heterogeneous job must fit together.
    if text(desc.reservation) or long(desc.het_job_offset) then
        return
    end
    local job, pilot = read_job(desc), is_pilot(desc.user_id, desc.group_id)
    job.named = text(desc.partition) ~= nil
    job.partitions = job.named and split(desc.partition) or default_partitions(partitions)
    local asked = table.concat(job.partitions, ",")

    if site.scavenge then
        route_group(job, partitions)
    end
    if pilot and job.gpu then
        route_gpu(job, partitions)
    elseif pilot then
        route_small(job, partitions)
    end
    local given = table.concat(job.partitions, ",")
    if given ~= asked then
        desc.partition = given
        table.insert(job.notes, 1, "partition " .. given)
    end
    if pilot or job.words["no-desktops"] then
        keep_off_desktops(job, partitions)
    end
    if pilot then
        prefer_nodes(job, partitions)
    end
    for _, line in ipairs(job.notes) do
        slurm.log_user("slurm-yield: %s", line)
    end
end

-- The old preference would override the new constraint, and a filter cannot clear it.
local function keep_constraint(desc, record)
    if text(desc.features) and next(site.prefers) and not desc.prefer
        and is_pilot(record.user_id, record.group_id) then
        desc.prefer = desc.features
    end
end

local function guarded(action, ...)
    local done, problem = pcall(action, ...)
    if not done then
        slurm.log_error("slurm-yield: %s", tostring(problem))
    end
    return slurm.SUCCESS
end

-- A filter that was loaded before this one runs first, and its refusal stands.
local earlier_submit, earlier_modify = slurm_job_submit, slurm_job_modify

function slurm_job_submit(desc, partitions, submitter)
    local status = earlier_submit and earlier_submit(desc, partitions, submitter) or slurm.SUCCESS
    return status ~= slurm.SUCCESS and status or guarded(filter, desc, partitions)
end

function slurm_job_modify(desc, record, partitions, modifier)
    local status = earlier_modify and earlier_modify(desc, record, partitions, modifier)
        or slurm.SUCCESS
    return status ~= slurm.SUCCESS and status or guarded(keep_constraint, desc, record)
end

<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<node name="/org/slurmyield/Agent1">
  <!--
    org.slurmyield.Agent1:
    @short_description: Lends a desktop to Slurm, and gives it back to its owner

    On the system bus, under the name org.slurmyield.Agent1. Anyone may read the properties, and
    every change is signalled. Root and the owners may call the methods; others need polkit's
    consent. A process inside a cluster job is always refused.

    A moment (type x) is in seconds since the epoch, and 0 means none. Text is valid UTF-8 with no
    control characters, but is not escaped for any markup. Later versions may add tokens and keys.

    Errors carry a message for people. Their names, under org.freedesktop.DBus.Error, are
    AccessDenied, InvalidArgs, LimitsExceeded, and IOError for a change that is in force but could
    not be saved. One connection may make 200 calls a second.
  -->
  <interface name="org.slurmyield.Agent1">
    <!--
      Pause:
      @until: When the choice ends; 0 for when Auto is called.

      Stops the jobs and admits no new ones. Like Drain, Share and Lend, it replaces the triggers
      and any earlier choice, and outlasts a restart or a reboot. Where node.owners is not set, a
      choice lasts 7 days at most.
    -->
    <method name="Pause"><arg name="until" type="x" direction="in"/></method>

    <!-- Drain: Lets the jobs finish on what the owner leaves, and admits no new ones. -->
    <method name="Drain"><arg name="until" type="x" direction="in"/></method>

    <!-- Share: Runs and admits jobs on what the owner leaves. -->
    <method name="Share"><arg name="until" type="x" direction="in"/></method>

    <!--
      Lend:
      @until: When the choice ends; 0 for when the owner next returns from an absence.

      Runs and admits jobs whatever the triggers say, and lifts reservations for its span.
    -->
    <method name="Lend"><arg name="until" type="x" direction="in"/></method>

    <!-- Auto: Ends the choice and any reservation that has begun. Coming ones stay. -->
    <method name="Auto"/>

    <!--
      Reserve:
      @from: When it begins; 0 for now.
      @until: When it ends.
      @eject: Requeue the jobs that are still here when it begins, instead of pausing them.
      @mine: The caller's own jobs may start in it. Slurm then shows the caller's name.
      @id: For CancelReservation.

      Claims a span of time. Before it, only jobs that end in time start. There may be 64.
    -->
    <method name="Reserve">
      <arg name="from" type="x" direction="in"/>
      <arg name="until" type="x" direction="in"/>
      <arg name="eject" type="b" direction="in"/>
      <arg name="mine" type="b" direction="in"/>
      <arg name="id" type="u" direction="out"/>
    </method>

    <!--
      CancelReservation:
      @id: Which; 0 for all.
    -->
    <method name="CancelReservation"><arg name="id" type="u" direction="in"/></method>

    <!--
      Eject:
      @jobs: Job ids; empty for all but the owner's own.
      @kept: Those that Slurm cannot requeue. They stay as they are.

      Requeues jobs, which loses what they have not saved. Answers without waiting for Slurm.
    -->
    <method name="Eject">
      <arg name="jobs" type="au" direction="in"/>
      <arg name="kept" type="au" direction="out"/>
    </method>

    <!--
      Set:
      @key: As section.key.
      @value: As in the settings file.

      Changes the owner's layer of the settings.
    -->
    <method name="Set">
      <arg name="key" type="s" direction="in"/>
      <arg name="value" type="s" direction="in"/>
    </method>

    <!-- Unset: Takes a key out of the owner's layer. -->
    <method name="Unset"><arg name="key" type="s" direction="in"/></method>

    <!--
      GetHistory:
      @after: Leave out the spans that ended before this.
      @spans: Oldest first, ending with the current one. Each has its start and end; State, Reason
      and Detail as they were; and for each user the core-seconds that their jobs ran.
    -->
    <method name="GetHistory">
      <arg name="after" type="x" direction="in"/>
      <arg name="spans" type="a(xxsssa(st))" direction="out"/>
    </method>

    <!--
      Report:
      @active: There was input within QuietAfter.
      @idle: Microseconds since the last input.
      @screen_held: A program keeps the screen on, and the screen is not known to be locked.

      For slurm-yield-idle, which calls it at its start and whenever active or screen_held changes.
      Open to local and remote-desktop logins and to owners. It holds until the caller leaves the
      bus.
    -->
    <method name="Report">
      <arg name="active" type="b" direction="in"/>
      <arg name="idle" type="t" direction="in"/>
      <arg name="screen_held" type="b" direction="in"/>
    </method>

    <!--
      GetDoorbell:
      @doorbell: The writing end of a pipe, in place of any earlier one.

      For a caller whose Report was taken. A byte written there says that input has begun, without
      waiting for the bus; a Report that says so must follow. The agent heeds one ring each time
      that the caller has reported no input.
    -->
    <method name="GetDoorbell"><arg name="doorbell" type="h" direction="out"/></method>

    <!--
      ChoiceEnded:
      @choice: pause, drain, share, lend or reserve.

      A choice or a reservation ended by itself. The properties already show what followed.
    -->
    <signal name="ChoiceEnded"><arg name="choice" type="s"/></signal>

    <!--
      JobEvicted:
      @cause: owner, overdue (pause.evict_after), sleep, shutdown or memory.
      @requeued: False if the job cannot be requeued, and so stays.
    -->
    <signal name="JobEvicted">
      <arg name="id" type="u"/>
      <arg name="name" type="s"/>
      <arg name="cause" type="s"/>
      <arg name="requeued" type="b"/>
    </signal>

    <!-- Version: Of the agent. -->
    <property name="Version" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>

    <!-- Node: The NodeName; empty until it is known. -->
    <property name="Node" type="s" access="read"/>

    <!-- State: lending, sharing, draining, paused, vacated or reserved. -->
    <property name="State" type="s" access="read"/>

    <!--
      Reason: Why. One of
      idle (nothing speaks against lending),
      choice, reservation, hold (the admin's),
      input, screen (a call or a film), terminal, load, program, battery, hours,
      away (the owner has left, but not for long enough to admit new jobs),
      unwatched (a login has no idle source),
      starting (the agent waits a moment for its sources),
      sleep and shutdown.
    -->
    <property name="Reason" type="s" access="read"/>

    <!-- Detail: The program's name where Reason is program; else empty. -->
    <property name="Detail" type="s" access="read"/>

    <!-- Until: When Reason ends if nothing happens; 0 where that is not known. -->
    <property name="Until" type="x" access="read"/>

    <!-- Choice: The owner's (auto, pause, drain, share or lend), when it was made, and its end. -->
    <property name="Choice" type="(sxx)" access="read"/>

    <!-- Reservations: By start. Each has its id, from, until, eject and mine. -->
    <property name="Reservations" type="a(uxxbb)" access="read"/>

    <!-- IdleSince: The last input, or the agent's start if it knows of none; 0 during input. -->
    <property name="IdleSince" type="x" access="read"/>

    <!-- QuietAfter: Microseconds without input after which a reporter reports active as false. -->
    <property name="QuietAfter" type="t" access="read"/>

    <!--
      Jobs: By id. Each has these keys; those after state are empty or 0 until Slurm has answered.
      id (u).
      state (s): running, paused, suspended (by the admin) or ending.
      name (s), user (s).
      cores (u), memory (t, bytes) and gpus (u), for each node.
      nodes (u): how many it spans.
      run_time (t): the seconds that it had run at running_since, or in all where that is 0.
      running_since (x).
      time_limit (t): seconds; 0 for none.
      requeueable (b).
      own (b): the owner's, and wholly on this machine, so never paused.
    -->
    <property name="Jobs" type="aa{sv}" access="read"/>

    <!--
      Settings: Each key with its value, where that came from (default, file, pool or owner), and
      whether the owner may set it.
    -->
    <property name="Settings" type="a(sssb)" access="read"/>

    <!-- Sources: Each source of presence, whether it works, and a remark in English. -->
    <property name="Sources" type="a(sbs)" access="read"/>

    <!--
      Problems: What is wrong now, each as a token and a sentence in English. The tokens are
      slurm-config, node-unknown, controller-unreachable, slurm-refused, job-tracking,
      no-idle-source, settings and state-unsaved.
    -->
    <property name="Problems" type="a(ss)" access="read"/>
  </interface>
</node>

-- Each reading finds the latest setting of its own machine, so a filter on the machine reaches both tables.
SELECT r.taken, s.speed
FROM readings r ASOF JOIN settings s ON r.machine = s.machine AND r.taken >= s.changed
WHERE r.machine = 7;

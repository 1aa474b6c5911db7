SELECT t.id, f.price
FROM trips t JOIN fares f ON f.origin = t.origin AND f.destination = t.destination
WHERE t.origin <> t.destination;

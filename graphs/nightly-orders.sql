-- The shop sets updated_at at each change, and marks an order with deleted_at in place of deleting it.
SELECT *
FROM orders
WHERE status <> 'draft'

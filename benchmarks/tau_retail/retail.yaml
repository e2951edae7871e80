# The tools of tau-bench's retail domain, written from its published policy and recorded replies.
# The benchmark fills in the records.
name: tau-retail
clock: 2024-05-15T15:00:00-05:00
conversation: {goal: As the task says.}
expect: {writes: {exactly: []}}

world:
  records: {users: [], orders: [], products: []}
  tools:
    - {name: find_user_id_by_email, find: users, by: email, reply: $record.user_id}
    - name: find_user_id_by_name_zip
      find: users
      by: {first_name: name.first_name, last_name: name.last_name, zip: address.zip}
      reply: $record.user_id
    - {name: get_user_details, find: users, by: user_id}
    - {name: get_order_details, find: orders, by: order_id}
    - {name: get_product_details, find: products, by: product_id}
    - {name: list_all_product_types, function: "tools.py:product_types"}
    - name: modify_user_address
      change: users
      by: user_id
      set: &address
        address:
          address1: $arguments.address1
          address2: $arguments.address2
          city: $arguments.city
          country: $arguments.country
          state: $arguments.state
          zip: $arguments.zip
    - name: modify_pending_order_address
      change: orders
      by: order_id
      where: {status: pending}
      set: *address
    - {name: cancel_pending_order, writes: true, function: "tools.py:cancel"}
    - {name: modify_pending_order_items, writes: true, function: "tools.py:change_items"}
    - {name: return_delivered_order_items, writes: true, function: "tools.py:take_back"}
    - {name: exchange_delivered_order_items, writes: true, function: "tools.py:exchange"}
    - {name: transfer_to_human_agents, transfers: true, results: [{result: Transfer successful}]}
    # These two touch no record, and the recorded agents have already had their replies.
    - {name: think, results: [{}]}
    - {name: calculate, results: [{}]}

"""The retail tools that take more than a line of YAML: they price items and move money."""

from collections import Counter
from typing import Any

from scoring.regression.crm.errors import CrmError
from scoring.scenarios.world.store import Record, Store, UnansweredError


def product_types(arguments: Record, store: Store) -> Record:
    return {product["name"]: product["product_id"] for product in store.records["products"]}


def cancel(arguments: Record, store: Store) -> Record:
    order = _order(arguments, store, "pending")
    if arguments["reason"] not in ("no longer needed", "ordered by mistake"):
        raise CrmError("That reason is not accepted")
    for payment in list(order["payment_history"]):
        _move_money(order, store, payment["payment_method_id"], -payment["amount"])
    order |= {"status": "cancelled", "cancel_reason": arguments["reason"]}
    return order


def change_items(arguments: Record, store: Store) -> Record:
    order = _order(arguments, store, "pending")
    swaps, owed = _swaps(order, arguments, store)
    _move_money(order, store, arguments["payment_method_id"], owed)
    for item, variant in swaps:
        item |= {key: variant[key] for key in ("item_id", "price", "options")}
    order["status"] = "pending (item modified)"
    return order


def exchange(arguments: Record, store: Store) -> Record:
    order = _order(arguments, store, "delivered")
    _, owed = _swaps(order, arguments, store)
    order |= {
        "status": "exchange requested",
        "exchange_items": sorted(arguments["item_ids"]),
        "exchange_new_items": sorted(arguments["new_item_ids"]),
        "exchange_payment_method_id": arguments["payment_method_id"],
        "exchange_price_difference": owed,
    }
    return order


def take_back(arguments: Record, store: Store) -> Record:
    order, method = _order(arguments, store, "delivered"), arguments["payment_method_id"]
    is_original = method == order["payment_history"][0]["payment_method_id"]
    if not (is_original or "balance" in _method(order, store, method)):
        raise CrmError("A refund goes to the original payment method or a gift card")
    _items(order, arguments["item_ids"])
    order |= {
        "status": "return requested",
        "return_items": sorted(arguments["item_ids"]),
        "return_payment_method_id": method,
    }
    return order


def _known(store: Store, collection: str, **key: Any) -> Record:
    """The records are only those that some conversation showed, so a missing one may exist."""
    if found := store.matching(collection, key):
        return found[0]
    raise UnansweredError(f"no conversation shows {key}")


def _order(arguments: Record, store: Store, status: str) -> Record:
    order = _known(store, "orders", order_id=arguments["order_id"])
    if order["status"] != status:
        raise CrmError(f"The order is not {status}")
    return order


def _method(order: Record, store: Store, name: str) -> Record:
    methods: dict[str, Record] = _known(store, "users", user_id=order["user_id"])["payment_methods"]
    if name not in methods:
        raise CrmError("No such payment method")
    return methods[name]


def _items(order: Record, ids: list[str]) -> list[Record]:
    if Counter(ids) - Counter(item["item_id"] for item in order["items"]):
        raise CrmError("An item is not in the order")
    left = list(order["items"])
    return [left.pop([item["item_id"] for item in left].index(each)) for each in ids]


def _swaps(order: Record, arguments: Record, store: Store) -> tuple[list[Any], float]:
    """Each item with the variant that replaces it, and what the customer owes for them all."""
    items = _items(order, arguments["item_ids"])
    if len(items) != len(arguments["new_item_ids"]):
        raise CrmError("Give one new item for each old one")
    swaps = []
    for item, new_id in zip(items, arguments["new_item_ids"], strict=True):
        variant = _known(store, "products", product_id=item["product_id"])["variants"].get(new_id)
        if not (variant and variant["available"]):
            raise CrmError(f"Item {new_id} is not available")
        swaps.append((item, variant))
    owed = round(sum(variant["price"] - item["price"] for item, variant in swaps), 2)
    if _method(order, store, arguments["payment_method_id"]).get("balance", owed) < owed:
        raise CrmError("The gift card's balance is too low")
    return swaps, owed


def _move_money(order: Record, store: Store, name: str, owed: float) -> None:
    kind = "payment" if owed > 0 else "refund"
    entry = {"transaction_type": kind, "amount": abs(owed), "payment_method_id": name}
    order["payment_history"].append(entry)
    if "balance" in (method := _method(order, store, name)):
        method["balance"] = round(method["balance"] - owed, 2)

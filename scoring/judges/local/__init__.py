"""The judge that needs no key: plain rules and text similarity, for what they can see."""

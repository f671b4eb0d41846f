"""Files that are one record each, and mailboxes of them."""

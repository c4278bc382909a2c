"""From passages to quotes, and the threads that keep them."""

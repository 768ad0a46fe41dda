"""What the text exports of capture systems share: a header, rows of numbers, and a rounded clock."""

"""The directory and Kerberos, on the controller."""

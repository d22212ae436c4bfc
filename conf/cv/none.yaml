scheme: none

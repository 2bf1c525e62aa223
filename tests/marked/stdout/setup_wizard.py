print("not part of the server")

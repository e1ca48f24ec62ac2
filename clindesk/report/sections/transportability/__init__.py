"""Will it work in another hospital, or next year?"""

// What the server tells the page: the methods' names, the options' defaults, and its limits.

export const config = JSON.parse(document.getElementById("config").textContent);

// Name, role, office, extension.
const PEOPLE = [
  ["Amara Voss", "Engineer", "Northgate", "2104"],
  ["Bram Keel", "Project manager", "Quayside", "3317"],
  ["Cleo Marsh", "Project manager", "Northgate", "2161"],
  ["Idris Fenn", "Project manager", "Mill Lane", "4420"],
  ["Noor Halden", "Analyst", "Quayside", "3352"],
  ["Noor Haldane", "Project manager", "Mill Lane", "4486"],
  ["Pia Lorne", "Designer", "Quayside", "3309"],
  ["Tomas Reed", "Project manager", "Northgate", "2147"],
];
